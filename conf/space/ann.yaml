size: {low: 2, high: 14, step: 2}
decay: {low: 0.3, high: 10.0, log: true}
