"""`creditlab serve`: the champion over REST."""
