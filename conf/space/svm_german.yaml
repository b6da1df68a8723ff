kernel: [radial]
gamma: {low: 0.02, high: 0.24, step: 0.02}
C: {low: 0.01, high: 3.76, step: 0.25}
