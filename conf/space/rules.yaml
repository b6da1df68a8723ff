decision: [nearest, limit]
min_support: {low: 0.1, high: 0.4, step: 0.05}
min_confidence: {low: 0.3, high: 0.9, step: 0.1}
min_length: [2, 3]
limit: {low: 0, high: 12, step: 1, when: {decision: limit}}
max_length: [4]
weight.*: {low: 0, high: 3, step: 1}
