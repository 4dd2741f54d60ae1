package duckdb

import "driftline/model"

// xorqSchema drops from a schema what xorq's types cannot say.
func xorqSchema(own model.Schema) model.Schema {
	var schema model.Schema
	for _, column := range own {
		column.Type = xorqType(column.Type)
		schema = append(schema, column)
	}
	return schema
}

func xorqType(own model.Type) model.Type {
	t := model.Type{Kind: own.Kind, NotNull: own.NotNull, Fields: xorqSchema(own.Fields)}
	switch {
	case own.Kind == model.Int128:
		t.Kind, t.Precision, t.HasScale = model.Decimal, 38, true
	case own.Kind == model.Decimal && own.Name != "":
		t.Kind = model.Unknown
	case own.Kind == model.Decimal || own.Kind == model.Timestamp:
		return own
	case own.Kind == model.Interval:
		t.Unit = "us"
	case own.Name == "time with time zone":
		t.Kind = model.Time
	case own.Kind == model.Map:
		t.Key, t.Elem = new(xorqType(*own.Key)), new(xorqType(*own.Elem))
	case own.Kind == model.Array:
		t.Elem = new(xorqType(*own.Elem))
	}
	return t
}
