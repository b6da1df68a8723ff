"""The verb `bins`."""
