votes: [distance]
k: {low: 1, high: 50, step: 1}
