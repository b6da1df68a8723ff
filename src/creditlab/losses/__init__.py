"""The expected loss of a book, from a model of the time to default, a loss given default, and scenarios."""
