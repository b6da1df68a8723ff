# For model=all.
laplace: [1.0]
