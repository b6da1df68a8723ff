"""`creditlab vintages`: how loans go bad over time, to choose a horizon and a definition of bad."""
