"""What the models of bins share: where to cut a number, special codes, and each bin's name."""
