"""The tables and pictures that a search's run stores."""
