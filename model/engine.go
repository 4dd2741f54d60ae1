package model

import (
	"slices"
	"strings"
)

// An Engine names the driver that reads a source.
type Engine string

// The engines that a source can name.
const (
	Files      Engine = "file" // on disk, or in a store whose URL is the connection's "host"
	SQLite     Engine = "sqlite"
	DuckDB     Engine = "duckdb"
	Postgres   Engine = "postgres"
	Redshift   Engine = "redshift"
	MySQL      Engine = "mysql"
	ClickHouse Engine = "clickhouse"
	Trino      Engine = "trino"
	Snowflake  Engine = "snowflake"
	Databricks Engine = "databricks"
	BigQuery   Engine = "bigquery"
	Iceberg    Engine = "iceberg" // a REST catalog of Iceberg tables
	Glue       Engine = "glue"    // AWS's catalog, for its Iceberg tables
)

// Traits are what code outside an engine's driver knows about the engine.
type Traits struct {
	// BlockType is the "type" of the source block that names the engine.
	BlockType string
	// Schemes are those of the URIs that name its databases.
	Schemes []string
	// IsFile is whether a database is a file on this machine.
	IsFile bool
	// SideFiles are the suffixes of the files that the engine keeps beside that file.
	SideFiles []string
	// IsCatalog is whether the server only says where each table's files are, and runs no SQL.
	IsCatalog bool
	// IsWarehouse is whether two tables on one connection are compared in place without being asked.
	IsWarehouse bool
	// CanPushDown is whether they can be compared in place at all.
	CanPushDown bool
	// CanDigest is whether the server can sum up a table's rows, so that equal ranges need not be read.
	CanDigest bool
	// NameQuote encloses a column's name in a server's SQL. An engine that runs on this machine has none.
	NameQuote string
	// HasBackslashEscapes is whether a backslash in quoted text escapes the next character.
	HasBackslashEscapes bool
}

var engineTraits = map[Engine]Traits{
	Files:   {BlockType: "file"},
	Iceberg: {BlockType: "iceberg", IsCatalog: true},
	Glue:    {BlockType: "iceberg", IsCatalog: true},
	SQLite: {
		BlockType: "database", Schemes: []string{"sqlite"},
		IsFile: true, SideFiles: []string{"-wal", "-shm", "-journal"},
	},
	DuckDB: {
		BlockType: "duckdb", CanPushDown: true,
		IsFile: true, SideFiles: []string{".wal", ".wal.checkpoint", ".wal.recovery", ".tmp"},
	},
	Postgres: {
		BlockType:   "database",
		Schemes:     []string{"postgresql", "postgres"},
		CanPushDown: true,
		CanDigest:   true,
		NameQuote:   `"`,
	},
	Redshift: {
		BlockType: "database", Schemes: []string{"redshift"}, CanPushDown: true, CanDigest: true,
		NameQuote: `"`, HasBackslashEscapes: true,
	},
	MySQL: {
		BlockType: "database", Schemes: []string{"mysql", "mariadb"}, CanDigest: true,
		NameQuote: "`", HasBackslashEscapes: true,
	},
	ClickHouse: {
		BlockType: "database", Schemes: []string{"clickhouse"}, CanDigest: true,
		NameQuote: "`", HasBackslashEscapes: true,
	},
	Trino: {BlockType: "database", Schemes: []string{"trino"}, CanPushDown: true, CanDigest: true, NameQuote: `"`},
	Snowflake: {
		BlockType: "snowflake", Schemes: []string{"snowflake"}, IsWarehouse: true, CanPushDown: true, CanDigest: true,
		NameQuote: `"`, HasBackslashEscapes: true,
	},
	Databricks: {
		BlockType: "databricks", Schemes: []string{"databricks"}, IsWarehouse: true, CanPushDown: true, CanDigest: true,
		NameQuote: "`", HasBackslashEscapes: true,
	},
	BigQuery: {
		BlockType: "bigquery", Schemes: []string{"bigquery"}, IsWarehouse: true, CanPushDown: true, CanDigest: true,
		NameQuote: "`", HasBackslashEscapes: true,
	},
}

// Traits returns the traits of e, whose lists must not be changed. An engine with no driver has none.
func (e Engine) Traits() Traits { return engineTraits[e] }

// EngineOfScheme returns the engine of the URIs with this scheme, or "".
func EngineOfScheme(scheme string) Engine {
	for engine, traits := range engineTraits {
		if slices.Contains(traits.Schemes, strings.ToLower(scheme)) {
			return engine
		}
	}
	return ""
}

// IsMotherDuck reports whether the name of a DuckDB database, such as "md:shop", is one at MotherDuck and not a path.
func IsMotherDuck(database string) bool {
	prefix, _, hasPrefix := strings.Cut(strings.ToLower(database), ":")
	return hasPrefix && (prefix == "md" || prefix == "motherduck")
}

// File returns the path of the database, or "" if c does not lead to a file on this machine.
func (c Connection) File() string {
	database := c.Params["database"]
	if !c.Engine.Traits().IsFile || strings.HasPrefix(database, ":memory:") {
		return ""
	}
	if c.Engine == DuckDB && IsMotherDuck(database) {
		return ""
	}
	return database
}

// BlockType returns the "type" of the source block that names s.
func (s Source) BlockType() string {
	if s.Format == FormatDelta || s.Format == FormatIceberg {
		return string(s.Format)
	}
	return s.Connection.Engine.Traits().BlockType
}

// OfTables is the engine whose types and SQL the tables of e have. A catalog's tables are files.
func (e Engine) OfTables() Engine {
	if e.Traits().IsCatalog {
		return Files
	}
	return e
}
