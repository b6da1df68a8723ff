name: hazard
