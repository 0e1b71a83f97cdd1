# One row for each version of a customer, with the time in which it was valid.
name: customer_history
source:
  files: customers.csv
target:
  delta: lake/customer_history
strategy: scd2
key: [customer_id]
