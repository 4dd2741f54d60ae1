sources:
  - name: crm
    schema: crm
    tables:
      - name: accounts

exposures:
  - name: pricing_board
    type: dashboard
    url: https://bi.example.com/pricing
    owner: {name: Finance}
    depends_on: ["ref('seats_by_tier')"]
  - name: growth_report
    type: dashboard
    url: https://bi.example.com/growth
    owner: {name: Marketing}
    depends_on: ["ref('signups')"]
