name: bank
builtin: bank
target: y
positive: ["yes"]
positive_is: good  # opened a deposit
