name: two_stage
