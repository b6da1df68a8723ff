votes: [distance]
k: {low: 10, high: 1970, step: 40}
