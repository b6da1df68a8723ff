"""How a model uses its features: importance and partial dependence."""
