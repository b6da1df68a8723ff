# For model=all. Three shapes of tree, one of which suits most tables: small, large, and large with random cuts.
learning_rate: [0.05]
leaves: [6, 48, 63]
thresholds:
  - {choices: [random], when: {leaves: 63}}
  - {choices: [best]}
column_share:
  - {choices: [0.3], when: {leaves: 6}}
  - {choices: [0.4], when: {leaves: 48}}
  - {choices: [0.7]}
min_leaf: {choices: [5], when: {leaves: [48, 63]}}
l2:
  - {choices: [1.0], when: {leaves: 48}}
  - {choices: [3.0], when: {leaves: 63}}
trees: {choices: [100, 200, 400], sweep: true}
