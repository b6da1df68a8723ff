penalty: [0.3, 3.0]
