# Every family that suits the target, then their blend. To choose families or budgets, list them in `members`, as in
# `members: {scorecard: null, svm: {search.trials: 10}}`.
name: all
