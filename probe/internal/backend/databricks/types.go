package databricks

import (
	"cmp"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func scalarOf(words string) model.Type {
	switch words {
	case "boolean", "decimal", "string", "binary", "date", "time":
		return model.Type{Kind: model.Kind(words)}
	case "char":
		return model.Type{Kind: model.String, Name: "char"}
	case "timestamp", "timestamp_ltz":
		return model.Type{Kind: model.Timestamp, Zone: "UTC"}
	}
	return model.Type{Kind: map[string]model.Kind{
		"tinyint": model.Int8, "smallint": model.Int16, "int": model.Int32, "bigint": model.Int64,
		"float": model.Float32, "double": model.Float64,
		"varchar": model.String, "timestamp_ntz": model.Timestamp, "variant": model.JSON, "void": model.Null,
	}[words]}
}

// typeOf reads a type as DESCRIBE prints it.
func typeOf(native string) model.Type {
	switch words, args, ok := warehouse.SplitType(native); {
	case !ok:
	case words == "array" && len(args) == 1, words == "map" && len(args) == 2:
		return warehouse.Container(model.Kind(words), args, typeOf)
	case words == "struct" && len(args) > 0:
		t := model.Type{Kind: model.Struct}
		for _, arg := range args {
			name, fieldType, named := strings.Cut(arg, ":")
			if !named { // as when a field's name holds a comma
				return warehouse.Unknown(native)
			}
			t.Fields = append(t.Fields, model.Column{Name: unquote(name), Type: typeOf(fieldType)})
		}
		return t
	case strings.Contains(words, " collate "):
		base, collation, _ := strings.Cut(native, " collate ")
		if t := warehouse.Scalar(base, scalarOf); t.Kind == model.String {
			t.Name = strings.TrimSpace(t.Name + " collate " + collation)
			return t
		}
	}
	return warehouse.Scalar(native, scalarOf)
}

func unquote(name string) string {
	if len(name) > 1 && name[0] == '`' && name[len(name)-1] == '`' {
		return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return name
}

// A field is a column, or a field of a struct, in DESCRIBE ... AS JSON.
type field struct {
	Name     string
	Type     jsonType
	Nullable *bool
}

type jsonType struct {
	Name, Collation          string
	Length, Precision, Scale int
	StartUnit                string    `json:"start_unit"`
	EndUnit                  string    `json:"end_unit"`
	Element                  *jsonType `json:"element_type"`
	ElementNullable          *bool     `json:"element_nullable"`
	Key                      *jsonType `json:"key_type"`
	Value                    *jsonType `json:"value_type"`
	ValueNullable            *bool     `json:"value_nullable"`
	Fields                   []field
}

func schemaOf(fields []field) (schema model.Schema) {
	for _, f := range fields {
		t, native := f.Type.read(f.Nullable)
		schema = append(schema, model.Column{Name: f.Name, Type: t, Native: native})
	}
	return schema
}

// read gives a type, and its name as DESCRIBE prints it.
func (j jsonType) read(nullable *bool) (t model.Type, native string) {
	switch {
	case j.Element != nil:
		element, name := j.Element.read(j.ElementNullable)
		t, native = model.Type{Kind: model.Array, Elem: &element}, "array<"+name+">"
	case j.Key != nil && j.Value != nil:
		key, keyName := j.Key.read(nil)
		value, valueName := j.Value.read(j.ValueNullable)
		t = model.Type{Kind: model.Map, Key: &key, Elem: &value}
		native = "map<" + keyName + "," + valueName + ">"
	case len(j.Fields) > 0:
		t = model.Type{Kind: model.Struct, Fields: schemaOf(j.Fields)}
		native = "struct<" + warehouse.Joined(t.Fields, ",", func(f model.Column) string {
			return f.Name + ":" + f.Native
		}) + ">"
	default:
		native = j.scalarName()
		t = typeOf(native)
	}
	t.NotNull = nullable != nil && !*nullable
	return t, native
}

func (j jsonType) scalarName() string {
	name := strings.TrimSuffix(j.Name, "_ltz")
	switch {
	case name == "decimal":
		name = fmt.Sprintf("decimal(%d,%d)", j.Precision, j.Scale)
	case cmp.Or(j.Length, j.Precision) > 0:
		name += fmt.Sprintf("(%d)", cmp.Or(j.Length, j.Precision))
	case j.StartUnit != j.EndUnit:
		name += " " + j.StartUnit + " to " + j.EndUnit
	case j.StartUnit != "":
		name += " " + j.StartUnit
	}
	if j.Collation != "" && j.Collation != "UTF8_BINARY" {
		name += " collate " + j.Collation
	}
	return name
}

func (*server) Xorq(column model.Column) model.Type {
	return warehouse.Rewrite(column.Type, warehouse.AsXorq)
}
