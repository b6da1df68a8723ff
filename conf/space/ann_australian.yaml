size: {low: 2, high: 14, step: 2}
decay: {low: 0.1, high: 2.9, step: 0.2}
