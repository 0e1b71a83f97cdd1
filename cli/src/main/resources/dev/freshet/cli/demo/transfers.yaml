# Keeps a copy of the token transfers, each with its value in dollars.
name: transfers
source:
  delta: lake/base_transfers
lookups:
  prices: {delta: lake/prices}
sql: |
  select s.*, s.amount * p.price as amount_usd
  from source s
  left join prices p on p.token = s.token and p.hour = date_trunc('hour', s.block_time)
target:
  delta: lake/transfers
  partition_by: [block_month]
  change_feed: true
strategy: merge
key: [block_month, unique_key]
