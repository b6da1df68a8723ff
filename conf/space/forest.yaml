thresholds: [best, random]
column_share: {low: 0.1, high: 0.4, step: 0.05}
min_leaf: [1, 2, 4, 8]
trees: {choices: [150, 300], sweep: true}
