laplace: [0]
