name: scorecard
