"""Metrics, calibration and tests of significance, as functions of arrays and row weights."""
