# Every family that suits the target, then their blend. "*" stands for the catalogue's families, each with its budget.
# Keys under a family's name change that budget, as in `svm: {search.trials: 10}`.
name: all
members:
  "*":
