# Eight very different settings, so that one suits a table of any size. boosting_wide has ranges.
thresholds: [best, random]
leaves: [6, 31]
column_share: [0.3, 0.6]
trees: {choices: [100, 200, 350, 600], sweep: true}
