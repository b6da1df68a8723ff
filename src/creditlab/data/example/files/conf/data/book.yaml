# The sample of recipe.yaml. Its target, classes, id, customer and time come from the recipe.
path: book.csv
derive:
  term: number(loan_term)
  years_in_job: years_between(job_started, applied)
drop: [loan_term]
exclude:
  small loans: amount < 1500    # another product from now on
benchmark: [present_score]      # the score to beat
protected: {sex: [], age: [30, 55]}
ordinal: {savings: [none, small, medium, large]}
exposure: amount
loss_rate: 0.6                  # of the amount, on a bad loan
margin: 0.05                    # of the amount, on a good one
