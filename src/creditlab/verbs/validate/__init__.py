"""`creditlab validate`: the back-test of any score, as it stands."""
