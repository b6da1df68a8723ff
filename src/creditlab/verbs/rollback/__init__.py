"""The verb `rollback`."""
