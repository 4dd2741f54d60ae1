package probe

import (
	"driftline/model"
	"driftline/probe/internal/bigquery"
	"driftline/probe/internal/clickhouse"
	"driftline/probe/internal/databricks"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/duckdb"
	"driftline/probe/internal/files"
	"driftline/probe/internal/mysql"
	"driftline/probe/internal/postgres"
	"driftline/probe/internal/snowflake"
	"driftline/probe/internal/sqlite"
	"driftline/probe/internal/trino"
)

func builtinDrivers() map[model.Engine]driver.Opener {
	return map[model.Engine]driver.Opener{
		model.BigQuery:   bigquery.Open,
		model.ClickHouse: clickhouse.Open,
		model.Databricks: databricks.Open,
		model.DuckDB:     duckdb.Open,
		model.Files:      files.Open,
		model.MySQL:      mysql.Open,
		model.Postgres:   postgres.Open,
		model.Redshift:   postgres.OpenRedshift,
		model.SQLite:     sqlite.Open,
		model.Snowflake:  snowflake.Open,
		model.Trino:      trino.Open,
	}
}
