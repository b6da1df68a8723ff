"""The runs of searches, trials, repeats and monitoring, written to the store and read back."""
