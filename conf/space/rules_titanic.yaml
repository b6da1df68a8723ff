# 4,320 settings of the limit rule, as many as the original experiment tried. Its values are not published.
decision: [limit]
min_support: [0.05, 0.1, 0.15, 0.2, 0.3]
min_confidence: [0.5, 0.7, 0.9]
min_length: [2, 3, 4]
limit: {low: 0, high: 7, step: 1}
weight.sex: [1, 3, 5]
weight.pclass: [1, 2]
weight.age: [1, 2]
