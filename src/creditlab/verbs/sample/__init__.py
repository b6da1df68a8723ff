"""`creditlab sample`: a modelling sample from raw tables."""
