"""The verb `repeat`."""
