"""How a model's decisions fall on protected groups. These are measurements, and claim no compliance with any law."""
