# Every family that suits the target, then their blend. Keys under a family shrink its budget; yours override them.
name: all
members:
  baseline:
  scorecard:
  linear:
  logistic:
  cox:
  tree:
  elastic_net:
  naive_bayes:
  rules: {search.trials: 16, search.sample: 2000}
  knn: {search.sample: 2000}
  svm: {search.trials: 30}
  ann: {search.trials: 12, search.sample: 3000, search.final_sample: 15000}
  forest:
    space.thresholds: [best]
    space.column_share: [0.08, 0.2]
    space.min_leaf: [2, 5]
    space.trees: [300]
    search.sample: 2000
    search.final_sample: 15000
  boosting:
  ensemble:
