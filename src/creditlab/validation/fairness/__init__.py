"""The effect of a model's decisions on protected groups. These measurements do not show compliance with any law."""
