package bigquery

import (
	"cmp"
	"fmt"

	client "google.golang.org/api/bigquery/v2"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func scalarOf(words string) model.Type {
	switch words {
	case "int64", "float64", "string", "date", "time", "json":
		return model.Type{Kind: model.Kind(words)}
	case "numeric":
		return model.Type{Kind: model.Decimal, Precision: 38, Scale: 9, HasScale: true}
	case "bignumeric":
		return model.Type{Kind: model.Decimal, Precision: 76, Scale: 38, HasScale: true}
	case "timestamp":
		return model.Type{Kind: model.Timestamp, Zone: "UTC"}
	}
	return model.Type{
		Kind: map[string]model.Kind{"bool": model.Boolean, "bytes": model.Binary, "datetime": model.Timestamp}[words],
	}
}

func schemaOf(table *client.TableSchema) (schema model.Schema) {
	if table == nil {
		return nil
	}
	for _, field := range table.Fields {
		column := model.Column{Name: field.Name, Native: nameOf(field)}
		column.Type = warehouse.Scalar(column.Native, scalarOf)
		if column.Native == "STRUCT" {
			column.Type = model.Type{Kind: model.Struct, Fields: schemaOf(&client.TableSchema{Fields: field.Fields})}
			column.Native += "<" + warehouse.Joined(column.Type.Fields, ", ", func(f model.Column) string {
				return f.Name + " " + f.Native
			}) + ">"
		}
		if column.Type.Kind == model.Decimal {
			column.Type.HasScale = true
		}
		if field.Collation != "" {
			column.Type.Name = "COLLATE " + field.Collation
		}
		column.Type.NotNull = field.Mode == "REQUIRED" || field.Mode == "REPEATED"
		if field.Mode == "REPEATED" {
			column.Type = model.Type{Kind: model.Array, Elem: new(column.Type)}
			column.Native = "ARRAY<" + column.Native + ">"
		}
		schema = append(schema, column)
	}
	return schema
}

// nameOf spells a field's type as GoogleSQL does. The API uses older names.
func nameOf(field *client.TableFieldSchema) string {
	name := cmp.Or(map[string]string{
		"INTEGER": "INT64",
		"FLOAT":   "FLOAT64",
		"BOOLEAN": "BOOL",
		"RECORD":  "STRUCT",
	}[field.Type], field.Type)
	switch size := cmp.Or(field.MaxLength, field.Precision); {
	case field.Scale > 0:
		return fmt.Sprintf("%s(%d, %d)", name, size, field.Scale)
	case size > 0:
		return fmt.Sprintf("%s(%d)", name, size)
	case field.RangeElementType != nil:
		return name + "<" + field.RangeElementType.Type + ">"
	case field.TimestampPrecision != nil && *field.TimestampPrecision > 6:
		return fmt.Sprintf("%s(%d)", name, *field.TimestampPrecision)
	}
	return name
}
