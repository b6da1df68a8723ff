# For model=all.
size: [8]
decay: [1.5, 5.0]
tolerance: [0.0003]
