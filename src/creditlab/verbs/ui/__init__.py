"""The verb `ui`."""
