"""Rows that arrive after training: their outcomes, their periods, and how they differ from the training rows."""
