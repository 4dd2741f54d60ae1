# A data contract: the columns of a table, and rules on its data.
apiVersion: v3.1.0
kind: DataContract
id: shipping
version: 1.0.0
status: active

servers:
  - server: local
    type: local
    path: shipping.sqlite
    format: sqlite

schema:
  - name: shipments
    quality:
      - metric: rowCount
        mustBeGreaterThan: 100
    properties:
      - name: id
        logicalType: integer
        primaryKey: true
      - name: carrier
        logicalType: string
        quality:
          - metric: invalidValues
            arguments:
              validValues: [post, courier]
            mustBe: 0
      - name: postcode # a parcel that is collected has none
        logicalType: string
        logicalTypeOptions:
          pattern: '^\d{5}$'
        quality:
          - metric: nullValues
            unit: percent
            mustBeLessThan: 10
      - name: shipped_at
        logicalType: timestamp

slaProperties:
  - property: latency
    value: 1
    unit: d
    element: shipments.shipped_at
