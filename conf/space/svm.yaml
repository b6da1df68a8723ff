kernel: [radial, linear, polynomial, sigmoid]
gamma:
  - {low: 0.002, high: 0.2, log: true, when: {kernel: radial}}
  - {low: 0.002, high: 0.05, log: true, when: {kernel: [polynomial, sigmoid]}}
degree: {choices: [2, 3], when: {kernel: polynomial}}
coef0: {choices: [1.0], when: {kernel: polynomial}}
C:
  - {choices: [0.01, 0.05, 0.25], sweep: true, when: {kernel: linear}}
  - {choices: [0.25, 1.0, 4.0], sweep: true}
