"""What each column holds and how it is read: features, the target and row metadata."""
