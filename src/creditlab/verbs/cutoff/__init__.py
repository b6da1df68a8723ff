"""The verb `cutoff`."""
