name: german
builtin: german
target: class
positive: ["2"]
# Accepting a bad customer costs five times as much as refusing a good one.
costs:
  false_negative: 5
  false_positive: 1
