table: raw/applications.csv
id: loan_id
as_of: applied                  # when the decision was made
join:
  - {table: raw/customers.csv, key: customer_id}
history:
  - table: raw/earlier_loans.csv
    key: customer_id
    known_at: closed            # only loans that closed before the decision count
    features:
      earlier_loans: count(*)
      months_since_arrears: coalesce(min(months_between(last_missed_payment, as_of)), -1)
outcome:
  table: raw/performance.csv
  key: loan_id
  period: month
  bad: days_past_due >= 90
  closed: balance = 0
  state: least(floor(days_past_due / 30), 4)
  horizon: 12months
