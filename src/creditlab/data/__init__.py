"""Sources, reading, column kinds, checks and splits."""
