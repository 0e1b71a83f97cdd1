# Logs each state that a customer is seen in, also a return to an earlier one.
name: customer_log
source:
  files: customers.csv
target:
  delta: lake/customer_log
strategy: insert-only
options:
  comparison_window: previous_load
