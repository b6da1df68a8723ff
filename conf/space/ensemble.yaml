# One value: any shrinkage from 40 to 160 does equally well, so tuning it only adds noise.
shrinkage: [80.0]
