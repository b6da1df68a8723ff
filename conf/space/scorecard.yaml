max_bins: [6, 10]
penalty: {choices: [0.0003, 0.003, 0.01, 0.03, 0.1], sweep: true}
