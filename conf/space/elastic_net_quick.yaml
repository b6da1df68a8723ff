# For model=all.
l1_ratio: [0.3]
penalty: {choices: [0.0003, 0.001, 0.003, 0.01, 0.03], sweep: true}
