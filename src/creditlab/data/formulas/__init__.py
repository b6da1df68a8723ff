"""The formula language: parsing it, checking its types, and learning how to read its columns."""
