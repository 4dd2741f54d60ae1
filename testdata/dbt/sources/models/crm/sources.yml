version: 2

sources:
  - name: crm
    schema: raw
    tables:
      - name: accounts
        config:
          loaded_at_field: loaded_at
          freshness:
            error_after: {count: 2, period: day}
        columns:
          - name: id
            data_type: int
          - name: region
            data_type: varchar
          - name: email
            data_tests: [not_null]
      - name: tickets
