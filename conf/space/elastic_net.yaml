l1_ratio: [0.05, 0.3, 0.8]
penalty: {low: 0.0003, high: 0.3, log: true, points: 10, sweep: true}
