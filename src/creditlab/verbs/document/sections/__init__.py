"""The sections of the development document, as blocks."""
