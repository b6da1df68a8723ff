description: Behaviour patterns of the Titanic's passengers, by the limit rule and then by the nearest rule

common:
  data: titanic
  search: grid
  threshold: native
  objective: f1_accuracy
  test_size: 0.3
  prepare.missing_indicator: false

searches:
  limit:
    model: rules
    space: rules_titanic
  nearest:
    model: rules
    space: rules_titanic_nearest

# The original experiment's shares of survivors and of the others classified correctly, by the limit rule, on 891 rows.
published:
  limit: {recall: 0.45, negative_recall: 0.75}
  nearest: {recall: 0.45, negative_recall: 0.75}
