"""Measures, calibration, and tests between models."""
