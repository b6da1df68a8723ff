name: titanic
builtin: titanic
target: survived
positive: ["1"]
