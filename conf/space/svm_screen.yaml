# The original study's comparison of the four kernels: 108 settings.
kernel: [radial, linear, polynomial, sigmoid]
gamma:
  - {low: 0.00390625, high: 1.0, log: true, points: 9, when: {kernel: radial}}
  - {low: 0.125, high: 4.0, log: true, points: 6, when: {kernel: polynomial}}
  - {low: 0.125, high: 2.0, log: true, points: 5, when: {kernel: sigmoid}}
coef0: {choices: [0, 1], when: {kernel: [polynomial, sigmoid]}}
degree: {choices: [1, 2], when: {kernel: polynomial}}
C:
  - {choices: [0.5, 1, 2, 4], when: {kernel: [radial, linear]}}
  - {choices: [1, 2]}
