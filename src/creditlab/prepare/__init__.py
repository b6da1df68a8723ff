"""Imputing, encoding, transforming and balancing, learned from the training rows of a split."""
