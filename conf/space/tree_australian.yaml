leaves: {low: 2, high: 30, step: 1}
