version: 2

models:
  - name: support_load
    config:
      tags: [support]
      contract: {enforced: true}
    columns:
      - name: plan
        data_type: text
      - name: minutes
        data_type: bigint

exposures:
  - name: revenue_by_region
    type: dashboard
    url: https://bi.example.com/revenue
    owner: {name: Finance, email: finance@example.com}
    depends_on: [ref('regional_revenue')]
  - name: support_weekly
    type: dashboard
    owner: {name: Support}
    depends_on: [ref('support_load')]
  - name: churn_score
    type: ml
    owner: {email: science@example.com}
    depends_on: [ref('account_value')]
