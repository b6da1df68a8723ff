"""The verb `promote`."""
