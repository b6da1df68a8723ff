"""`creditlab diff`: what changed between two models."""
