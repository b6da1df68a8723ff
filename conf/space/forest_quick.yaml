# For model=all: a smooth random forest, and extra trees grown to the end.
thresholds: [best, random]
column_share: [0.12]
min_leaf:
  - {choices: [4], when: {thresholds: best}}
  - {choices: [1]}
trees: [150]
