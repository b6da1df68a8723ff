"""The validation of any score, as it stands. Nothing here fits a model."""
