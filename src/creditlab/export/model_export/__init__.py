"""A two-class model for engines that run no Python: one description of it, written as SQL or as PMML."""
