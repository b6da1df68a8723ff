name: australian
builtin: australian
target: class
positive: ["+"]
