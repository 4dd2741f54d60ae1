# The columns that this project expects of its sources. To accept drift: driftline record --dbt --update
version: 1
adapter: duckdb
sources:
  source.shop.app.orders:
    id: int32
    region: string
    total: int32
    fax: string
    loaded_at: timestamp
