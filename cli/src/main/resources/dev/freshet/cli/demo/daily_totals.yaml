# Reads the target of transfers.yaml, and recomputes only the days and tokens that a change touches.
name: daily_totals
source:
  delta: lake/transfers
sql: |
  select block_time::date as day, token, count(*) as transfers, sum(amount_usd) as volume_usd
  from source
  group by all
target:
  delta: lake/daily_totals
strategy: recompute
options:
  group_by: {day: "block_time::date", token: token}
