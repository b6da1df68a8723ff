"""A ranking of searches as tables, charts and a verdict."""
