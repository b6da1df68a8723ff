sampler: random
