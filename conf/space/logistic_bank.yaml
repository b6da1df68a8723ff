selection: [aic]
