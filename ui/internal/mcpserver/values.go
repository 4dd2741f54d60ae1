package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// rowObject spells a row with the columns of a discrepancy file.
func rowObject(plan compare.Plan, row compare.Row) json.RawMessage {
	var names []string
	var values []compare.Value
	add := func(name string, value compare.Value, t model.Type) {
		// Only these are JSON's own. A decimal would lose digits, and hex could pass for a number.
		value.IsText = !t.Kind.IsInteger() && !t.Kind.IsFloat() && t.Kind != model.Boolean
		names = append(names, name)
		values = append(values, value)
	}
	for i, key := range plan.Keys {
		add(key.Name, row.Key[i], key.Source.Type)
	}
	columns := slices.Concat(plan.Compared, plan.SourceOnly, plan.TargetOnly)
	for _, side := range []compare.Side{compare.Source, compare.Target} {
		for i, cell := range row.Cells {
			name, value := cell.Column, cell.Source
			if side == compare.Target {
				value = cell.Target
			}
			if row.Kind == compare.Changed {
				name += "_" + string(side)
			}
			if value != nil {
				add(name, *value, columns[i].On(side).Read)
			}
		}
	}
	for _, cell := range row.Cells[:min(len(row.Cells), len(plan.Compared))] {
		if row.Kind == compare.Changed {
			add(cell.Column+"_is_match", compare.Value{Text: strconv.FormatBool(!cell.Differs)},
				model.Type{Kind: model.Boolean})
		}
	}
	return compare.KeyObject(names, values)
}

func typesObject(schema model.Schema) json.RawMessage {
	types := make([]compare.Value, len(schema))
	for i, column := range schema {
		types[i] = compare.Value{Text: polarsName(column.Type), IsText: true}
	}
	return compare.KeyObject(schema.Names(), types)
}

// polarsName spells a type as Veridelta does. What Polars has no type for is compared as text.
func polarsName(t model.Type) string {
	kind := string(t.Kind)
	switch t.Kind {
	case model.Decimal:
		return fmt.Sprintf("Decimal(precision=%d, scale=%d)", t.Precision, t.Scale)
	case model.Timestamp:
		unit, zone := "us", "None"
		if t.HasScale && t.Scale <= 3 {
			unit = "ms"
		} else if t.Scale > 6 {
			unit = "ns"
		}
		if t.Zone != "" {
			zone = "'" + t.Zone + "'"
		}
		return fmt.Sprintf("Datetime(time_unit='%s', time_zone=%s)", unit, zone)
	case model.Interval:
		return "Duration(time_unit='" + cmp.Or(t.Unit, "us") + "')"
	case model.Array:
		return "List(" + polarsName(*t.Elem) + ")"
	case model.Map:
		return "List(Struct({'key': " + polarsName(*t.Key) + ", 'value': " + polarsName(*t.Elem) + "}))"
	case model.Struct:
		var fields []string
		for _, field := range t.Fields {
			fields = append(fields, "'"+field.Name+"': "+polarsName(field.Type))
		}
		return "Struct({" + strings.Join(fields, ", ") + "})"
	default:
		if !t.Kind.IsNumeric() &&
			!slices.Contains([]model.Kind{model.Null, model.Boolean, model.Binary, model.Date, model.Time}, t.Kind) {
			return "String"
		}
		return strings.Replace(strings.ToUpper(kind[:1])+kind[1:], "Uint", "UInt", 1)
	}
}
