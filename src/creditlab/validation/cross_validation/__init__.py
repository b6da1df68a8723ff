"""Metrics from out-of-fold scores, and their correction for selection bias."""
