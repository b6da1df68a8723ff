"""Blocks as HTML, for notebooks and for self-contained pages."""
