"""`creditlab check`: the profile of a data set, and the problems found in it."""
