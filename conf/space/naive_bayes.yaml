laplace: {choices: [0.1, 0.5, 1.0, 3.0, 10.0], sweep: true}
