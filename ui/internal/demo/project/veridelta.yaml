source:
  path: legacy.csv
target:
  path: modern.parquet
primary_keys: [user_id]
threshold: 0.01
