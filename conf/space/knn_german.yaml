votes: [distance, equal]
k: {low: 1, high: 30, step: 1}
