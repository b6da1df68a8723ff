"""Blocks of output, and how they are drawn as text, HTML, pictures and JSON."""
