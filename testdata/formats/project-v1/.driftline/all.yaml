version: 1
sources:
  - source:
      type: duckdb
      database: types.duckdb
      table: before
    columns:
      id: '!int64'
      shop: '!string'
      flag: boolean
      small: int8
      huge: int128
      single: float32
      ratio: float64
      price: decimal(18, 2)
      note: string
      raw: binary
      day: date
      clock: time(6)
      seen: timestamp(6)
      paid: timestamp('UTC', 6)
      span: interval('calendar')
      token: uuid
      tags: array<string>
      device: 'struct<os: string, build: int32>'
      counts: map<string, int32>
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: '"stock.v2"'
    columns:
      id: int64
      Unit Price: '!decimal(9, 2)'
      name: string(20)
      no: timestamp
      "007": unknown('untyped')
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: totals
    columns:
      id: int64
      name: string(20)
  - source:
      path: old.tsv
      options:
        separator: "\t"
    columns:
      id: int64
      zip: string
      fee: float64
      day: string
