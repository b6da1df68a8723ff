name: australian
builtin: australian
target: class
positive: ["+"]
positive_is: good  # approved
