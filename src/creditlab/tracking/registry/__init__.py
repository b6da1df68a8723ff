"""The model registry: versions, the champion, and the history of its changes."""
