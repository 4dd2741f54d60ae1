version: 2
sources:
  - name: app
    schema: raw
    tables:
      - name: orders
        config:
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 2, period: hour}
            error_after: {count: 3, period: day}
        columns:
          - name: id
            data_type: int
          - name: region
models:
  - name: revenue
    config:
      tags: [finance]
      contract: {enforced: true}
    columns:
      - name: region
        data_type: string
      - name: total
        data_type: bigint
exposures:
  - name: sales
    type: dashboard
    url: https://bi.example.com/sales
    owner: {name: Finance}
    depends_on: [ref('revenue')]
