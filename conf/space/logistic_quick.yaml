# For model=all.
selection: [aic]
