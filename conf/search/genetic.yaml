sampler: genetic
