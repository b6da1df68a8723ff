"""Loading a stored search or the champion, for use in Python."""
