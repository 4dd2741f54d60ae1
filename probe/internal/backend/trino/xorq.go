package trino

import (
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

func (*server) Xorq(column model.Column) model.Type {
	switch t := column.Type; {
	case t.Kind == model.Interval:
		return model.Type{Kind: model.Interval, Unit: t.Unit}
	case t.Name == "SphericalGeography":
		return model.Type{Kind: model.Unknown}
	}
	parses := true
	t := warehouse.Rewrite(column.Type, func(t model.Type) model.Type {
		switch words, _, _ := warehouse.SplitType(t.Name); {
		case words == "time with time zone":
			t.Kind = model.Time
		case t.Unit == "ms":
			t.Unit = "s"
		}
		for _, field := range t.Fields {
			parses = parses &&
				(!strings.Contains(field.Name, " ") || strings.Contains(column.Native, `"`+field.Name+`"`))
		}
		return warehouse.AsXorq(t)
	})
	if !parses {
		return model.Type{Kind: model.Unknown}
	}
	return t
}
