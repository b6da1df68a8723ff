# Every family that suits the target, then their blend. "*" stands for the catalogue's families, each with its budget.
# A family with keys under its name, as in `svm: {search.trials: 10}`, searches its default space with them.
name: all
members:
  "*":
