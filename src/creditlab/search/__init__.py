"""Spaces, samplers, column selection, running folds, and the search loop."""
