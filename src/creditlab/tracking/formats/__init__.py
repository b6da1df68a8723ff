"""The formats of the files that a run stores."""
