package sqlite

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// untyped names the type of a column that declares none, whatever it holds today.
const untyped = "untyped"

// ownType reads a declared type. Synonyms are one type, and whatever the kind
// and its sizes cannot say is kept as the name.
func ownType(declared string) model.Type {
	words, sizes := sqldb.SplitType(declared)
	t, known := wordType(words)
	t, sized := sqldb.WithSizes(t, sizes)
	switch {
	case declared == "":
		return model.Type{Kind: model.Unknown, Name: untyped}
	case !known || !sized:
		if !known || t.Kind == model.Time || t.Kind == model.Timestamp {
			t = model.Type{Kind: model.Unknown}
		}
		t.Name = strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(declared), " ")), ", ", ",")
	case words == "char" || words == "character" || words == "nchar":
		t.Name = "char"
	}
	return t
}

// wordType knows the names that people give to SQLite's columns.
func wordType(words string) (_ model.Type, known bool) {
	var kind model.Kind
	switch words {
	case "int", "integer", "int4", "int32", "int8", "int64", "bigint", "long":
		kind = model.Int64
	case "smallint", "int2", "int16", "short":
		kind = model.Int16
	case "tinyint", "int1", "byte":
		kind = model.Int8
	case "tinyint unsigned":
		kind = model.Uint8
	case "smallint unsigned":
		kind = model.Uint16
	case "int unsigned", "integer unsigned", "uint":
		kind = model.Uint32
	case "bigint unsigned":
		kind = model.Uint64
	case "real", "float", "float4", "float8", "double", "double precision":
		kind = model.Float64
	case "numeric", "decimal", "dec", "number", "fixed":
		kind = model.Decimal
	case "text", "clob", "string", "str", "enum", "char", "character", "nchar", "char varying", "character varying",
		"varchar", "varchar2", "nvarchar", "nvarchar2", "longvarchar", "tinytext", "mediumtext", "longtext":
		kind = model.String
	case "blob", "binary", "varbinary", "bytea", "tinyblob", "mediumblob", "longblob":
		kind = model.Binary
	case "bool", "boolean":
		kind = model.Boolean
	case "date", "time", "json", "jsonb", "uuid", "inet":
		kind = model.Kind(words)
	case "time without time zone":
		kind = model.Time
	case "datetime", "timestamp", "timestampntz", "timestamp_ntz", "timestamp without time zone":
		kind = model.Timestamp
	case "timestamptz", "timestampltz", "timestamp_ltz", "timestamp with time zone", "timestamp with local time zone":
		return model.Type{Kind: model.Timestamp, Zone: "UTC"}, true
	}
	return model.Type{Kind: kind}, kind != ""
}
