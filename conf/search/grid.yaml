sampler: grid
trials: null  # the whole grid
