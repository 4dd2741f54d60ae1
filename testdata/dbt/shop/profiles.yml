shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: shop.duckdb}
    prod: {type: duckdb, path: shop.duckdb, schema: prod}
    oracle: {type: oracle}
    secret:
      type: duckdb
      path: "{{ env_var('SHOP_PATH') }}"
