name: additive
