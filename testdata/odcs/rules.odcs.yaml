# Rules on the tables of rules.sql. What each measures, on any back end, is in rules.txt.
apiVersion: v3.2.0
kind: DataContract
id: rules
version: 1.0.0
status: active
servers:
  - {server: duckdb, type: duckdb, database: shop.duckdb}
  - {server: sqlite, type: local, path: shop.sqlite, format: sqlite}
  - {server: parquet, type: local, path: '{model}.parquet', format: parquet}
  - {server: csv, type: local, path: '{model}.csv', format: csv}
  - {server: json, type: local, path: '{model}.json', format: json}
  - {server: postgres, type: postgres, host: '${PGHOST}', port: '${PGPORT}', database: shop, schema: public}
  - {server: mysql, type: mysql, host: localhost, port: 3306, database: shop}
schema:
  - name: orders
    quality:
      - {metric: rowCount, mustBeBetween: [7, 9]}
      - {metric: duplicateValues, arguments: {properties: [id, customer]}, mustBe: 0}
      - {type: sql, name: sum, query: 'SELECT sum(id) FROM {object}', mustNotBe: 13}
    properties:
      - {name: id, logicalType: integer, primaryKey: true, logicalTypeOptions: {maximum: 2.5, multipleOf: 2}}
      - name: customer
        logicalType: integer
        relationships: [{to: customers.id}]
        quality: [{metric: nullValues, unit: percent, mustBeLessThan: 15}]
      - name: status
        logicalType: string
        required: true
        unique: true
        enum: [{value: paid}, {value: new}, {value: "o'k"}]
        quality: [{metric: missingValues, arguments: {missingValues: [n/a, null]}, mustBeLessOrEqualTo: 2}]
      - name: code
        logicalType: string
        logicalTypeOptions: {minLength: 5, maxLength: 5, pattern: '^(?:[A-Z]{2}|x+?)-\d\d$'}
        quality:
          - {metric: duplicateValues, mustBe: 1}
          - {metric: invalidValues, arguments: {pattern: '-12'}, mustBeGreaterThan: 1}
      - name: total
        logicalType: number
        logicalTypeOptions: {minimum: 0, exclusiveMaximum: 1000}
        quality: [{type: sql, name: free, query: 'SELECT count(*) FROM ${table} WHERE ${column} = 0', mustBe: 1}]
      - {name: ratio, logicalType: number, logicalTypeOptions: {exclusiveMinimum: 0.1}}
      - {name: due, logicalType: date, logicalTypeOptions: {minimum: '2024-01-01', maximum: '2024-06-30'}}
      - {name: placed, logicalType: timestamp, logicalTypeOptions: {maximum: '2024-06-30 14:30:00+02:00'}}
  - name: customers
    properties: [{name: id, logicalType: integer, unique: true}]
slaProperties:
  - {property: latency, value: 6, unit: h, element: orders.placed}
  - {property: latency, value: 200, unit: y, element: orders.due}
