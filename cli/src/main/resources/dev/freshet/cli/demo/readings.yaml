# Loads two years of meter readings in chunks, newest first, with progress for each organisation.
# For a vendor's API, the source would be: {command: [python3, fetch_readings.py]}
name: readings
source:
  delta: lake/vendor_readings
intervals:
  column: flowtime
  from: 2023-01-01
  until: 2024-12-29
  chunk: 30d
  scope: {org_id: [north, south]}
target:
  delta: lake/readings
strategy: replace
