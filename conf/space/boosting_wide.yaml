# For a long search: space=boosting_wide search.trials=200
thresholds: [best, random]
leaves: {low: 4, high: 96, log: true}
min_leaf: {low: 5, high: 40, log: true}
column_share: {low: 0.2, high: 0.9, step: 0.1}
l2: {low: 1.0, high: 50.0, log: true}
trees: {choices: [100, 200, 350, 600, 1000], sweep: true}
