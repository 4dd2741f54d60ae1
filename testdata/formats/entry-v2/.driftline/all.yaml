version: 2
sources:
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: '*'
    tables:
      - table customers
      - table orders
      - view totals
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: customers
    columns:
      id: '!int64'
      mail: string
    constraints:
      - primary key (id)
      - unique key (mail)
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: orders
    columns:
      id: int64
      customer: int64
      total: int64
    constraints:
      - primary key (id)
      - foreign key (customer) references customers (id)
      - check total >= 0
      - default (total) 0
      - index (customer)
  - source:
      type: database
      uri: sqlite://shop.sqlite
      table: totals
    columns:
      total: int64
    constraints: []
