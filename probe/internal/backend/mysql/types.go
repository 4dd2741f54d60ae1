package mysql

import (
	sqldriver "database/sql/driver"
	"fmt"
	"regexp"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// plainTypes are known by their words, and take their sizes.
var plainTypes = map[string]model.Type{
	"tinyint": {Kind: model.Int8}, "smallint": {Kind: model.Int16}, "int": {Kind: model.Int32},
	"bigint":           {Kind: model.Int64},
	"tinyint unsigned": {Kind: model.Uint8}, "smallint unsigned": {Kind: model.Uint16},
	"int unsigned": {Kind: model.Uint32}, "bigint unsigned": {Kind: model.Uint64},
	"decimal": {Kind: model.Decimal}, "float": {Kind: model.Float32}, "double": {Kind: model.Float64},
	"varchar": {Kind: model.String}, "text": {Kind: model.String}, "varbinary": {Kind: model.Binary},
	"blob": {Kind: model.Binary},
	"date": {Kind: model.Date}, "time": {Kind: model.Time, HasScale: true},
	"datetime":  {Kind: model.Timestamp, HasScale: true},
	"timestamp": {Kind: model.Timestamp, HasScale: true, Zone: "UTC"},
	"json":      {Kind: model.JSON}, "uuid": {Kind: model.UUID}, "null": {Kind: model.Null},

	"mediumint": {Kind: model.Int32, Name: "mediumint"}, "mediumint unsigned": {Kind: model.Uint32, Name: "mediumint"},
	"year": {Kind: model.Int16, Name: "year"}, "decimal unsigned": {Kind: model.Decimal, Name: "unsigned"},
	"char": {Kind: model.String, Name: "char"}, "binary": {Kind: model.Binary, Name: "fixed"},
}

// namedKinds are those of the other types, by their first word. Spatial values are their bytes.
var namedKinds = map[string]model.Kind{
	"float": model.Float32, "double": model.Float64, "bit": model.Uint64, "inet4": model.INET, "inet6": model.INET,
	"tinytext": model.String, "mediumtext": model.String, "longtext": model.String, "enum": model.String,
	"set":      model.String,
	"tinyblob": model.Binary, "mediumblob": model.Binary, "longblob": model.Binary, "vector": model.Binary,
	"geometry": model.Binary, "point": model.Binary, "linestring": model.Binary, "polygon": model.Binary,
	"multipoint":      model.Binary,
	"multilinestring": model.Binary, "multipolygon": model.Binary, "geometrycollection": model.Binary,
	"geomcollection": model.Binary,
}

// decoration says how a value is shown or stored, as in "/*M!100301 COMPRESSED*/".
var decoration = regexp.MustCompile(`( zerofill| /\*[^']*\*/)+$`)

// ownType reads a type as information_schema prints it. An integer's display
// width is dropped, since MySQL 8 drops it and an upgrade would look like drift.
func ownType(native string) model.Type {
	native = decoration.ReplaceAllString(native, "")
	words, sizes := sqldb.SplitType(native)
	if t, plain := plainTypes[words]; plain {
		if t, sized := sqldb.WithSizes(t, sizes); sized || t.Kind.IsInteger() {
			return t
		} else if t.Kind == model.String || t.Kind == model.Binary { // of length 0
			return model.Type{Kind: t.Kind, Name: native}
		}
	}
	if kind, known := namedKinds[words[:strings.IndexAny(words+" ", " (")]]; known {
		return model.Type{Kind: kind, Name: native}
	}
	return model.Type{Kind: model.Unknown, Name: native}
}

// resultSchema spells the types of a query's columns as the catalog would, less their lengths.
func resultSchema(rows sqldriver.Rows) model.Schema {
	var schema model.Schema
	for i, name := range rows.Columns() {
		sent := rows.(sqldriver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)
		native, unsigned := strings.CutPrefix(strings.ToLower(sent), "unsigned ")
		switch precision, scale, _ := rows.(sqldriver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i); {
		case unsigned:
			native += " unsigned"
		case native == "decimal":
			native = fmt.Sprintf("decimal(%d,%d)", max(precision, scale, 1), scale)
		case scale > 0 && strings.Contains(native, "time"):
			native = fmt.Sprintf("%s(%d)", native, min(scale, 6))
		}
		schema = append(schema, model.Column{Name: name, Type: ownType(native), Native: native})
	}
	return schema.WithDistinctNames()
}
