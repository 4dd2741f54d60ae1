package trino

import (
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func scalarOf(words string) model.Type {
	switch words {
	case "boolean", "decimal", "date", "time", "timestamp", "uuid", "json":
		return model.Type{Kind: model.Kind(words)}
	case "char":
		return model.Type{Kind: model.String, Name: "char"}
	case "timestamp with time zone":
		return model.Type{Kind: model.Timestamp, Zone: "UTC"}
	case "interval day to second":
		return model.Type{Kind: model.Interval, Unit: "ms"}
	case "interval year to month":
		return model.Type{Kind: model.Interval, Unit: "M"}
	}
	return model.Type{Kind: map[string]model.Kind{
		"tinyint": model.Int8, "smallint": model.Int16, "integer": model.Int32, "bigint": model.Int64,
		"real":   model.Float32,
		"double": model.Float64, "varchar": model.String, "varbinary": model.Binary, "ipaddress": model.INET,
		"unknown": model.Null,
	}[words]}
}

func typeOf(native string) model.Type {
	switch words, args, ok := warehouse.SplitType(native); {
	case !ok:
	case words == "array" && len(args) == 1, words == "map" && len(args) == 2:
		return warehouse.Container(model.Kind(words), args, typeOf)
	case words == "row" && len(args) > 0:
		t := model.Type{Kind: model.Struct}
		for i, arg := range args {
			t.Fields = append(t.Fields, fieldOf(arg, i))
		}
		return t
	case native == "varchar(0)":
		return model.Type{Kind: model.String}
	}
	return warehouse.Scalar(native, scalarOf)
}

// nameOf spells the type of a result's column as the catalog would.
func nameOf(column *sql.ColumnType) string {
	name := strings.ToLower(column.DatabaseTypeName())
	if length, ok := column.Length(); ok && length < math.MaxInt32 {
		return fmt.Sprintf("%s(%d)", name, length)
	}
	precision, scale, ok := column.DecimalSize()
	word, rest, _ := strings.Cut(name, " ")
	if ok && name != "decimal" {
		return strings.TrimSpace(fmt.Sprintf("%s(%d) %s", word, precision, rest))
	} else if ok {
		return fmt.Sprintf("decimal(%d,%d)", precision, scale)
	}
	return name
}

// fieldOf reads "name type". Trino leaves some fields unnamed, and before it
// quoted their names it printed them bare, spaces and all.
func fieldOf(text string, place int) model.Column {
	if end := strings.Index(strings.ReplaceAll(text[min(1, len(text)):], `""`, "__"),
		`" `); strings.HasPrefix(text, `"`) && end >= 0 {
		return model.Column{Name: strings.ReplaceAll(text[1:end+1], `""`, `"`), Type: typeOf(text[end+3:])}
	}
	head, _, _ := strings.Cut(text, "(")
	if words, _, _ := warehouse.SplitType(text); !strings.Contains(head, " ") || scalarOf(words).Kind != "" {
		return model.Column{Name: "f" + strconv.Itoa(place), Type: typeOf(text)}
	}
	start := strings.LastIndex(head, " ")
	if interval := strings.LastIndex(head, " interval "); interval > 0 && scalarOf(head[interval+1:]).Kind != "" {
		start = interval
	}
	return model.Column{Name: text[:start], Type: typeOf(text[start+1:])}
}
