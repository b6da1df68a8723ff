"""`creditlab expected-loss`: the 12-month and lifetime expected loss of a book."""
