analytics:
  target: prod
  outputs:
    prod: {type: duckdb, path: analytics.duckdb}
