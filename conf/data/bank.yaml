name: bank
builtin: bank
target: y
positive: ["yes"]
