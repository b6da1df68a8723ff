shrinkage: [10.0, 40.0, 160.0]
