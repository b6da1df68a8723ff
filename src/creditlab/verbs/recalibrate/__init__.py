"""The verb `recalibrate`."""
