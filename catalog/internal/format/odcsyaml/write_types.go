package odcsyaml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/odcs"
)

// propertyOf declares a live column. Where there is a choice of spellings, it takes one that datacontract-cli accepts.
func propertyOf(column model.Column, source model.Source, isNested bool) *property {
	t := column.Type
	p := &property{
		Name: column.Name, LogicalType: odcs.LogicalType(t), PhysicalType: physicalType(column, source),
		Required: t.NotNull && !isNested,
	}
	if isOpaqueToPeer(t, source.Connection.Engine.OfTables(), isNested) {
		p.LogicalType = ""
	}
	for _, field := range t.Fields {
		p.Properties = append(p.Properties, propertyOf(field, source, true))
	}
	if t.Kind == model.Array {
		p.Items = propertyOf(model.Column{Type: *t.Elem}, source, true)
	}
	if p.Items != nil && p.Items.LogicalType == "" && p.Items.PhysicalType == "" {
		p.Items = nil
	}
	return p
}

// isOpaqueToPeer reports whether datacontract-cli fails any logical type that is declared for t.
func isOpaqueToPeer(t model.Type, engine model.Engine, isNested bool) bool {
	if t.Kind == model.Array {
		return engine == model.Postgres && t.Elem.Kind == model.Unknown
	}
	kinds := []model.Kind{model.JSON, model.JSONB, model.MACAddr}
	return isNested && engine != model.Files && slices.Contains(kinds, t.Kind)
}

// fileTypes has the physical types of a typed file that its logical type does not tell apart.
var fileTypes = map[model.Kind]string{
	model.Int8: "tinyint", model.Int16: "smallint", model.Int32: "int", model.Int64: "bigint",
	model.Float32: "float", model.Float64: "double", model.Binary: "binary", model.Map: "map", model.JSON: "string",
}

func physicalType(column model.Column, source model.Source) string {
	textFormats := []model.Format{model.FormatCSV, model.FormatJSON, model.FormatNDJSON, model.FormatExcel}
	switch t, engine := column.Type, source.Connection.Engine.OfTables(); {
	case t.Kind == model.Struct, t.Kind == model.Array && t.Elem.Kind == model.Struct: // whose fields follow
		return ""
	case engine == model.Postgres:
		return cmp.Or(builtInOfPostgres(t), column.Native)
	case engine == model.DuckDB && column.Native == "TIMESTAMP": // which alone would let it gain a zone
		return "TIMESTAMP WITHOUT TIME ZONE"
	case engine != model.Files && column.Native == "" && column.Name != "":
		return numberType(t)
	case engine != model.Files:
		return column.Native
	case slices.Contains(textFormats, source.Format):
		return ""
	case t.Kind == model.Timestamp && t.Zone == "":
		return "timestamp_ntz"
	case t.Kind == model.Timestamp:
		return "timestamp_tz"
	default:
		return cmp.Or(fileTypes[t.Kind], numberType(t))
	}
}

// numberType spells a number's width in standard SQL. It is "" for any other type.
func numberType(t model.Type) string {
	switch {
	case t.Kind == model.Decimal && t.Precision > 0:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == model.Float32:
		return "real"
	case t.Kind.IsNumeric():
		return fileTypes[t.Kind]
	}
	return ""
}

var postgresTypes = map[model.Kind]string{
	model.Boolean: "boolean", model.Int16: "smallint", model.Int32: "integer", model.Int64: "bigint",
	model.Float32: "real", model.Float64: "double precision", model.Decimal: "numeric", model.String: "text",
	model.Binary: "bytea", model.Date: "date", model.UUID: "uuid", model.JSON: "json", model.JSONB: "jsonb",
}

// builtInOfPostgres spells a type that a user defined by what it is made of, since information_schema
// does not give its name. It is "" for any other.
func builtInOfPostgres(t model.Type) string {
	isEnum, isDomain := strings.HasPrefix(t.Name, "enum "), strings.HasPrefix(t.Name, "domain ")
	_, base, _ := strings.Cut(t.Name, " of ")
	switch {
	case isEnum, isDomain && strings.HasPrefix(base, "enum "):
		return "enum"
	case t.Kind == model.Array && (t.Elem.Name == "oid" || builtInOfPostgres(*t.Elem) != ""):
		return "array"
	case !isDomain, t.Kind == model.Unknown, strings.HasPrefix(base, "domain "):
		return ""
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", cmp.Or(base, "varchar"), t.Length)
	case t.Precision > 0:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision, t.Scale)
	}
	return cmp.Or(base, postgresTypes[t.Kind])
}
