kernel: [radial]
gamma: {low: 0.005, high: 0.2, step: 0.005}
C: {low: 0.03, high: 2.93, step: 0.1}
