"""What the commands do, with no parsing and no printing."""
