selection: [aic, p_value]
alpha: {choices: [0.05, 0.01], when: {selection: p_value}}
