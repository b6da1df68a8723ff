# The synthetic loan book of `creditlab example`. Only path and target are needed.
path: loans.csv
target: default
positive: [bad]
id: loan_id
weight: weight                  # a good loan here stands for eight
test: later.csv                 # confirm on later loans, not on a random fifth
benchmark: [present_score]      # the score to beat
protected: {sex: [], age: [30, 55]}
ordinal: {savings: [none, small, medium, large]}
exposure: amount
loss_rate: 0.6                  # of the amount, on a bad loan
margin: 0.05                    # of the amount, on a good one
