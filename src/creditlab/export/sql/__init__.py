"""Writing SQL for any engine: expressions, dialects and the formulas of users."""
