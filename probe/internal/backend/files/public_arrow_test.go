package files_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// arrowJSON is the format in which Arrow's integration tests give expected values.
type arrowJSON struct {
	Schema       struct{ Fields []arrowField }
	Batches      []struct{ Columns []arrowColumn }
	Dictionaries []struct {
		ID   int
		Data struct{ Columns []arrowColumn }
	}
}

type arrowField struct {
	Type struct {
		Name, Unit string
		ListSize   int
		TypeIDs    []int
	}
	Dictionary *struct{ ID int }
	Children   []arrowField
}

type arrowColumn struct {
	Count        int
	Validity     []int
	Data         []any
	Offset, Size []json.Number
	TypeID       []int `json:"TYPE_ID"`
	Children     []arrowColumn
	Buffers      []string `json:"VARIADIC_DATA_BUFFERS"`
	Views        []struct {
		Size, Offset int
		Buffer       int `json:"BUFFER_INDEX"`
		Inlined      *string
	}
}

func integerOf(value any) int { n, _ := strconv.Atoi(fmt.Sprint(value)); return n }

// values spells a column's values as [spellSQL] does.
func (e arrowJSON) values(c arrowColumn, field arrowField, t model.Type) []string {
	value := e.getter(c, field, t)
	values := make([]string, c.Count)
	for i := range values {
		values[i] = "∅"
		if c.Validity == nil || c.Validity[i] == 1 {
			values[i] = value(i)
		}
	}
	return values
}

func (e arrowJSON) getter(c arrowColumn, field arrowField, t model.Type) func(int) string {
	if id := field.Dictionary; id != nil {
		field.Dictionary = nil
		for _, dictionary := range e.Dictionaries {
			if dictionary.ID == id.ID {
				entries := e.values(dictionary.Data.Columns[0], field, t)
				return func(i int) string { return entries[integerOf(c.Data[i])] }
			}
		}
	}
	switch {
	case field.Type.Name == "runendencoded":
		runs := e.values(c.Children[1], field.Children[1], t)
		return func(i int) string {
			return runs[slices.IndexFunc(c.Children[0].Data, func(end any) bool { return integerOf(end) > i })]
		}
	case t.Kind == model.Struct:
		return e.structGetter(c, field, t)
	case t.Elem != nil:
		items := e.values(c.Children[0], field.Children[0], itemOf(t))
		return func(i int) string {
			start, end := i*field.Type.ListSize, (i+1)*field.Type.ListSize
			if c.Size != nil {
				start, end = integerOf(c.Offset[i]), integerOf(c.Offset[i])+integerOf(c.Size[i])
			} else if c.Offset != nil {
				start, end = integerOf(c.Offset[i]), integerOf(c.Offset[i+1])
			}
			return "[" + strings.Join(items[start:end], ",") + "]"
		}
	}
	return func(i int) string { return c.scalar(i, field, t) }
}

func itemOf(t model.Type) model.Type {
	if t.Kind == model.Map {
		return model.Type{Kind: model.Struct, Fields: model.Schema{{Type: *t.Key}, {Type: *t.Elem}}}
	}
	return *t.Elem
}

func (e arrowJSON) structGetter(c arrowColumn, field arrowField, t model.Type) func(int) string {
	var children [][]string
	for n, child := range c.Children {
		children = append(children, e.values(child, field.Children[n], t.Fields[n].Type))
	}
	return func(i int) string {
		parts := slices.Repeat([]string{"∅"}, len(children))
		for n, child := range children {
			switch isChosen := c.TypeID == nil || field.Type.TypeIDs[n] == c.TypeID[i]; {
			case isChosen && c.Offset != nil:
				parts[n] = child[integerOf(c.Offset[i])]
			case isChosen:
				parts[n] = child[i]
			}
		}
		if c.TypeID != nil && !slices.ContainsFunc(parts, func(part string) bool { return part != "∅" }) {
			return "∅"
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
}

func (c arrowColumn) scalar(i int, field arrowField, t model.Type) string {
	switch {
	case t.Kind == model.Null:
		return "∅"
	case c.Views != nil && c.Views[i].Inlined != nil:
		return *c.Views[i].Inlined
	case c.Views != nil:
		hex := c.Buffers[c.Views[i].Buffer][2*c.Views[i].Offset:][:2*c.Views[i].Size]
		if t.Kind == model.String {
			_, _ = fmt.Sscanf(hex, "%x", &hex)
		}
		return hex
	}
	text := fmt.Sprint(c.Data[i])
	number, _ := new(big.Rat).SetString(text)
	scaled := func(by string) *big.Rat { factor, _ := new(big.Rat).SetString(by); return number.Mul(number, factor) }
	switch t.Kind {
	case model.Float32, model.Float64:
		return number.FloatString(3) // as they are written
	case model.Decimal:
		digits, _ := scaled("1e-" + strconv.Itoa(t.Scale)).FloatPrec()
		if embedded.FitsDecimal(t) {
			digits = t.Scale
		}
		return number.FloatString(digits)
	case model.Time, model.Timestamp:
		return scaled("1e" + strconv.Itoa(storedDigits(t)-t.Scale)).RatString()
	case model.Date:
		return scaled(map[string]string{"DAY": "86400000", "MILLISECOND": "1"}[field.Type.Unit]).RatString()
	case model.Interval:
		if parts, ok := c.Data[i].(map[string]any); ok && field.Type.Unit == "DAY_TIME" {
			return fmt.Sprintf(`{"days":%v,"milliseconds":%v}`, parts["days"], parts["milliseconds"])
		} else if ok {
			return fmt.Sprintf(`{"months":%v,"days":%v,"nanoseconds":%v}`,
				parts["months"], parts["days"], parts["nanoseconds"])
		}
	}
	return text
}

func storedDigits(t model.Type) int {
	if t.Kind == model.Time {
		return 9
	}
	return max(t.Scale, 6)
}

// spellSQL gives a stored value as text that shows all of it.
func spellSQL(value string, t model.Type, depth int) string {
	spelled, item := value+"::VARCHAR", "item"+strconv.Itoa(depth)
	switch {
	case t.Kind == model.Struct:
		var parts []string
		for i, field := range t.Fields {
			parts = append(parts, spellSQL(fmt.Sprintf("struct_extract(%s, 'f%d')", value, i), field.Type, depth))
		}
		spelled = "'{' || concat_ws(',', " + strings.Join(parts, ", ") + ") || '}'"
	case t.Elem != nil:
		spelled = fmt.Sprintf("concat('[', list_aggr(list_transform(%s, lambda %s: %s), 'string_agg', ','), ']')",
			value, item, spellSQL(item, itemOf(t), depth+1))
	case t.Kind == model.Binary:
		spelled = "hex(" + value + ")"
	case t.Kind == model.UUID:
		spelled = "upper(replace(" + value + ", '-', ''))"
	case t.Kind.IsFloat():
		spelled = "printf('%.3f', " + value + ")"
	case t.Kind == model.Date:
		spelled = "epoch_ms(" + value + ")::VARCHAR"
	case t.Kind == model.Timestamp: // the largest count of nanoseconds is DuckDB's infinity
		spelled = fmt.Sprintf("coalesce(%s(%s), 9223372036854775807)::VARCHAR",
			map[int]string{6: "epoch_us", 9: "epoch_ns"}[storedDigits(t)], value)
	}
	return fmt.Sprintf("if(%s IS NULL, '∅', %s)", value, spelled)
}
