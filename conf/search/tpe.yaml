sampler: tpe
