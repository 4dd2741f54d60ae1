package snowflake

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func (*server) Xorq(column model.Column) model.Type {
	if strings.Contains(column.Native, " COLLATE ") {
		return model.Type{Kind: model.Unknown}
	}
	t := xorqTypeOf(column.Native)
	t.NotNull = column.Type.NotNull
	return t
}

func xorqTypeOf(native string) model.Type {
	t, document := warehouse.AsXorq(typeOf(native)), &model.Type{Kind: model.JSON}
	switch words, args, _ := warehouse.SplitType(native); {
	case t.Kind == model.Decimal && t.Scale == 0:
		return model.Type{Kind: model.Int64}
	case words == "array":
		return model.Type{Kind: model.Array, Elem: document}
	case words == "object":
		return model.Type{Kind: model.Map, Key: &model.Type{Kind: model.String}, Elem: document}
	case words == "map" && len(args) == 2:
		return warehouse.Container(model.Map, args, xorqTypeOf)
	}
	return t
}
