source: {type: duckdb, database: types.duckdb, table: before}
target: {type: duckdb, database: types.duckdb, table: after}
primary_keys: [id, shop]
