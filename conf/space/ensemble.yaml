# One value: blends from 40 to 160 do equally well, so choosing among them only adds noise.
shrinkage: [80.0]
