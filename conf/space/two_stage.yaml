stages: [linear, boosting]
