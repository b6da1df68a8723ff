"""`creditlab document`: what a validator asks about one model, as one page."""
