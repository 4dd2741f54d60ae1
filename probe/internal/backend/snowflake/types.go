package snowflake

import (
	"database/sql"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func scalarOf(words string) model.Type {
	switch words {
	case "boolean", "binary", "date", "time", "uuid":
		return model.Type{Kind: model.Kind(words)}
	case "timestamp_tz", "timestamp_ltz":
		return model.Type{Kind: model.Timestamp, Zone: "UTC"}
	case "object", "array":
		return model.Type{Kind: model.JSON, Name: strings.ToUpper(words)}
	}
	return model.Type{Kind: map[string]model.Kind{
		"number": model.Decimal, "float": model.Float64, "varchar": model.String, "timestamp_ntz": model.Timestamp,
		"variant": model.JSON,
	}[words]}
}

// unlimited is the length that Snowflake shows for text that declares none, and half of it for bytes.
const unlimited = 16777216

func typeOf(native string) model.Type {
	if base, collation, ok := strings.Cut(native, " COLLATE "); ok && strings.HasPrefix(base, "VARCHAR") {
		t := typeOf(base)
		t.Name = "COLLATE " + strings.Trim(collation, "'")
		return t
	}
	if words, args, _ := warehouse.SplitType(native); len(args) > 0 &&
		(words == "array" || words == "object" || words == "map") {
		return model.Type{Kind: model.JSON, Name: native}
	}
	t := warehouse.Scalar(native, scalarOf)
	if t.Length >= unlimited || t.Kind == model.Binary && t.Length >= unlimited/2 {
		t.Length = 0
	}
	return t
}

// nameOf spells the type of a result's column as DESCRIBE TABLE would.
func nameOf(column *sql.ColumnType) string {
	length, _ := column.Length()
	precision, scale, _ := column.DecimalSize()
	switch name := column.DatabaseTypeName(); name {
	case "FIXED":
		return fmt.Sprintf("NUMBER(%d,%d)", precision, scale)
	case "TEXT":
		return fmt.Sprintf("VARCHAR(%d)", max(length, 1))
	case "REAL":
		return "FLOAT"
	case "MAP":
		return "OBJECT"
	case "TIME", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ": // whose precision the client keeps to itself
		return name + "(9)"
	default:
		return name
	}
}
