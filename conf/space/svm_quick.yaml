# For model=all.
kernel: [radial]
gamma: [0.02, 0.1]
C: {choices: [0.5, 2.0], sweep: true}
