# For model=all.
distance: [manhattan]
k: {choices: [9, 31, 91], sweep: true}
