package contract

import "driftline/model"

var arrowFamilies = map[model.Kind]family{
	model.Boolean: boolean, model.Int8: smallint, model.Uint8: smallint, model.Int16: smallint,
	model.Uint16: integer, model.Int32: integer, model.Uint32: integer, model.Int64: integer,
	model.Float16: float, model.Float32: float, model.Float64: float, model.String: text,
	model.Binary: binary, model.BinaryView: binary, model.Date: date, model.Time: clock,
	model.UUID: uuid, model.JSON: document, model.Struct: document, model.Map: document,
}

// arrowType is the portable type of a Parquet column, if it has one.
func arrowType(t model.Type) (portable, bool) {
	switch {
	case t.Kind == model.Uint64:
		return decimalType(20, 0)
	case t.Kind == model.Decimal:
		return decimalType(t.Precision, t.Scale)
	case t.Kind == model.Timestamp && t.Zone != "":
		return portable{family: zonedStamp}, true
	case t.Kind == model.Timestamp:
		return portable{family: naiveStamp}, true
	case t.Kind == model.Array:
		if element, ok := arrowType(*t.Elem); ok {
			if list, ok := arrayOf(element); ok {
				return list, true
			}
		}
		return portable{family: document}, true
	}
	f, ok := arrowFamilies[t.Kind]
	return portable{family: f}, ok
}
