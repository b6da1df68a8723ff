name: titanic
builtin: titanic
target: survived
positive: ["1"]
positive_is: good  # survived
accept: ["protected_attribute:sex"]
