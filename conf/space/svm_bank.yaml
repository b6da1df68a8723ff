kernel: [radial]
gamma: {low: 0.01, high: 1.76, step: 0.25}
C: {low: 0.01, high: 3.01, step: 0.5}
