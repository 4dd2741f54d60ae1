package odcs

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
)

// An agreement says whether a live type is the declared one.
type agreement int

// The agreements, best first.
const (
	agrees   agreement = iota
	unknown            // one of the two types means nothing to us
	byValues           // the type could hold either, and the rows can tell
	differs
)

func agreesIf(same bool) agreement {
	if same {
		return agrees
	}
	return differs
}

// typeRules compare types where one table lives.
type typeRules struct {
	engine         model.Engine
	format         model.Format
	datesHoldTimes bool
}

func (r typeRules) isJSON() bool {
	return r.format == model.FormatJSON || r.format == model.FormatNDJSON
}

// isText reports whether the types are only those that the values suggest.
func (r typeRules) isText() bool {
	return r.isJSON() || r.format == model.FormatCSV || r.format == model.FormatExcel
}

func isTemporal(family string) bool {
	return family == "date" || family == "timestamp" || family == "time"
}

// spell names a live type as its engine does.
func (r typeRules) spell(column model.Column) string {
	column.Type.NotNull = false
	if r.engine == model.Files {
		return column.Type.String()
	}
	return cmp.Or(column.Native, column.Type.String())
}

// LogicalType returns the standard's name for the family of t, or "" if it has none, as for bytes.
func LogicalType(t model.Type) string {
	switch kind := t.Kind; {
	case kind.IsInteger():
		return "integer"
	case kind.IsNumeric():
		return "number"
	case kind == model.String, kind == model.UUID, kind == model.INET, kind == model.MACAddr:
		return "string"
	case kind == model.Boolean, kind == model.Date, kind == model.Time, kind == model.Timestamp, kind == model.Array:
		return string(kind)
	case kind == model.Struct, kind == model.Map, kind == model.JSON, kind == model.JSONB:
		return "object"
	}
	return ""
}

// familyOf returns the logical type that a property states or implies.
func (r typeRules) familyOf(p Property) string {
	physical := LogicalType(parsePhysical(r.engine, p.PhysicalType).Type)
	switch {
	case p.LogicalType == "date" && r.datesHoldTimes && isTemporal(physical):
		return physical
	case p.LogicalType != "" || physical != "":
		return cmp.Or(p.LogicalType, physical)
	case len(p.Properties) > 0:
		return "object"
	case p.Items != nil:
		return "array"
	}
	return ""
}

// judge goes by the physical type where the table has types of its own, and otherwise by the family.
func (r typeRules) judge(p Property, live model.Column) agreement {
	if live.Type.Kind == model.Null { // it holds nothing, so it holds nothing wrong
		return agrees
	}
	if p.PhysicalType == "" || r.isText() {
		return r.judgeFamily(p, live.Type)
	}
	if physical := r.judgePhysical(p.PhysicalType, live); physical != unknown {
		return physical
	}
	if r.engine == model.Postgres && p.LogicalType == "" && r.namesAnother(p.PhysicalType, live) {
		return differs
	}
	return max(unknown, r.judgeFamily(p, live.Type))
}

// namesAnother takes a name that Postgres does not come with for a user's own type, which has no synonym.
func (r typeRules) namesAnother(declared string, live model.Column) bool {
	want := parsePhysical(r.engine, declared)
	isList := want.Kind == model.Array && len(want.parts) == 1
	return (want.Kind == model.Unknown || isList) && !isDomain(live.Type)
}

func (r typeRules) judgeFamily(p Property, live model.Type) agreement {
	want, is := r.familyOf(p), LogicalType(live)
	switch {
	case want == "", want == is, want == "number" && is == "integer", want == "map" && live.Kind == model.Map:
		return agrees
	case want == "string" && r.format == model.FormatCSV, want == "date" && r.datesHoldTimes && isTemporal(is):
		return agrees
	case want == "vector":
		return judgeVector(p, live)
	case want == "integer" && is == "number":
		return judgeWhole(live)
	case want == "boolean" && is == "integer": // as these store one
		return agreesIf(r.engine == model.SQLite || r.format == model.FormatCSV ||
			live.Kind == model.Int8 && r.engine == model.MySQL || live.Kind == model.Uint8 &&
			r.engine == model.ClickHouse)
	case live.Kind == model.String:
		return r.judgeText(want)
	case r.format == model.FormatExcel && isTemporal(want) && isTemporal(is):
		return agrees
	case live.Kind == model.Binary, live.Kind == model.Interval:
		hasParts := len(p.Properties) > 0 || p.Items != nil
		return max(unknown, agreesIf(!hasParts && want != "date" && want != "timestamp"))
	case is == "", live.Kind == model.JSON, live.Kind == model.JSONB:
		return unknown
	}
	return differs
}

// judgeText judges a column of text that is declared as something else.
func (r typeRules) judgeText(want string) agreement {
	isNested := slices.Contains([]string{"object", "array", "map"}, want)
	switch {
	case isNested && (r.format == model.FormatCSV || r.engine == model.SQLite || r.engine == model.MySQL):
		return unknown // JSON, which they keep as text
	case isTemporal(want) && (r.isText() || r.engine == model.SQLite):
		return byValues
	case !isNested && r.isText() && !r.isJSON(): // an empty column reads as text too
		return byValues
	}
	return differs
}

func judgeWhole(live model.Type) agreement {
	if live.Kind == model.Decimal && live.Precision > 0 && live.Scale == 0 {
		return agrees
	}
	return byValues
}

func judgeVector(p Property, live model.Type) agreement {
	switch {
	case live.Kind == model.Array && live.Elem.Kind.IsNumeric() && live.Length == 0:
		return unknown
	case live.Kind == model.Array && live.Elem.Kind.IsNumeric():
		return agreesIf(p.Dimensions == 0 || p.Dimensions == live.Length)
	case strings.Contains(strings.ToLower(live.Name), "vec"):
		sizes := splitType(live.Name).sizes
		return agreesIf(p.Dimensions == 0 || len(sizes) != 1 || sizes[0] == p.Dimensions)
	}
	return differs
}
