package probe

import (
	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/duckdb"
	"driftline/probe/internal/files"
	"driftline/probe/internal/mysql"
	"driftline/probe/internal/postgres"
	"driftline/probe/internal/sqlite"
)

func builtinDrivers() map[model.Engine]driver.Opener {
	return map[model.Engine]driver.Opener{
		model.DuckDB:   duckdb.Open,
		model.Files:    files.Open,
		model.MySQL:    mysql.Open,
		model.Postgres: postgres.Open,
		model.Redshift: postgres.OpenRedshift,
		model.SQLite:   sqlite.Open,
	}
}
