package probe

import (
	"driftline/model"
	"driftline/probe/internal/backend/bigquery"
	"driftline/probe/internal/backend/clickhouse"
	"driftline/probe/internal/backend/databricks"
	"driftline/probe/internal/backend/duckdb"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/backend/mysql"
	"driftline/probe/internal/backend/postgres"
	"driftline/probe/internal/backend/snowflake"
	"driftline/probe/internal/backend/sqlite"
	"driftline/probe/internal/backend/trino"
	"driftline/probe/internal/driver"
)

func builtinDrivers() map[model.Engine]driver.Opener {
	return map[model.Engine]driver.Opener{
		model.BigQuery:   bigquery.Open,
		model.ClickHouse: clickhouse.Open,
		model.Databricks: databricks.Open,
		model.DuckDB:     duckdb.Open,
		model.Files:      files.Open,
		model.Glue:       files.OpenCatalog,
		model.Iceberg:    files.OpenCatalog,
		model.MySQL:      mysql.Open,
		model.Postgres:   postgres.Open,
		model.Redshift:   postgres.OpenRedshift,
		model.SQLite:     sqlite.Open,
		model.Snowflake:  snowflake.Open,
		model.Trino:      trino.Open,
	}
}
