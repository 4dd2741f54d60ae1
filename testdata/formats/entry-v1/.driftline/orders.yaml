version: 1
uses: [id]
sources:
  - source:
      path: orders.parquet
    uses: [total]
    columns:
      id: '!int64'
      region: string(50)
      total: decimal(18, 2)
      device: 'struct<os: string, tags: array<string>>'
  - source:
      type: database
      uri: postgres://app:${SAMPLE_PASSWORD}@127.0.0.1/shop
      table: public."stock.v2"
    columns:
      id: int32
      counted_at: timestamp('UTC', 6)
