version: 1
sources:
  - source:
      path: rates.csv
    columns:
      currency: string
      rate: float64
