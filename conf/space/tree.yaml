impurity: [entropy, gini]
min_leaf: [15]
min_gain: [0.0005]
shrinkage: [0, 100]
leaves: {choices: [2, 3, 5, 7, 10, 14, 20, 30, 45, 70], sweep: true}
