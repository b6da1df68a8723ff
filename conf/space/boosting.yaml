thresholds: [best, random]
leaves: {low: 4, high: 48, log: true}
min_leaf: {low: 5, high: 40, log: true}
column_share: {low: 0.2, high: 0.7, step: 0.1}
l2: {low: 1.0, high: 50.0, log: true}
trees: {choices: [100, 200, 350, 600], sweep: true}
