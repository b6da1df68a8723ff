"""What runs and the registry store: each file's keys, and the upgrade of older formats."""
