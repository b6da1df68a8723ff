name: german
builtin: german
target: class
positive: ["2"]
# Accepting a bad customer costs five times as much as refusing a good one.
costs:
  false_negative: 5
  false_positive: 1
# This is research data. A lender must not use these features: personal_status includes sex.
accept: ["protected_attribute:foreign_worker", "protected_attribute:personal_status"]
