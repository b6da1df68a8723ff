# Every family that suits the target, then their ensemble. "*" stands for all built-in families, each with a small search.
# A family with keys under its name, as in `svm: {search.trials: 10}`, searches its default space with those keys.
name: all
members:
  "*":
