"""Imputing, encoding, transforming and balancing, learnt from the training side of a split."""
