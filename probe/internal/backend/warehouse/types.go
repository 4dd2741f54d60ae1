package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// SplitType parts a type such as "map(varchar, array(int))" into its words, in
// lower case, and the arguments between its outermost brackets. It fails if they
// do not balance.
func SplitType(native string) (words string, args []string, ok bool) {
	var outside strings.Builder
	var depth, start int
	var quote byte
	for i := 0; i < len(native); i++ {
		switch b := native[i]; {
		case quote != 0 && quote != '"' && b == '\\':
			i++
		case quote != 0 && b == quote:
			quote = 0
		case quote != 0:
		case b == '\'' || b == '"' || b == '`':
			quote = b
		case b == '(' || b == '<':
			depth++
			if depth == 1 {
				start = i + 1
				outside.WriteByte(' ')
			}
		case b == ')' || b == '>' || b == ',' && depth == 1:
			if depth == 0 {
				return "", nil, false
			}
			if arg := strings.TrimSpace(native[start:i]); depth == 1 && (arg != "" || b == ',') {
				args = append(args, arg)
				start = i + 1
			}
			if b != ',' {
				depth--
			}
		case depth == 0:
			outside.WriteByte(b)
		}
	}
	return strings.ToLower(strings.Join(strings.Fields(outside.String()), " ")), args, depth == 0 && quote == 0
}

// Unknown is a type that keeps its native name.
func Unknown(native string) model.Type { return model.Type{Kind: model.Unknown, Name: native} }

// Scalar looks a type up by its words, and gives it the sizes that follow them.
func Scalar(native string, byWords func(string) model.Type) model.Type {
	words, sizes := sqldb.SplitType(native)
	if t, ok := sqldb.WithSizes(byWords(words), sizes); ok && t.Kind != "" {
		return t
	}
	return Unknown(native)
}

// Container builds an array from one argument or a map from two.
func Container(kind model.Kind, args []string, typeOf func(string) model.Type) model.Type {
	t := model.Type{Kind: kind, Elem: new(typeOf(args[len(args)-1]))}
	if kind == model.Map {
		t.Key = new(typeOf(args[0]))
	}
	return t
}

// Rewrite applies a change to a type and to every type inside it, innermost first.
func Rewrite(t model.Type, change func(model.Type) model.Type) model.Type {
	if t.Key != nil {
		t.Key = new(Rewrite(*t.Key, change))
	}
	if t.Elem != nil {
		t.Elem = new(Rewrite(*t.Elem, change))
	}
	t.Fields = slices.Clone(t.Fields)
	for i, field := range t.Fields {
		t.Fields[i].Type = Rewrite(field.Type, change)
	}
	return change(t)
}

// AsXorq drops from one type what xorq sees on no back end.
func AsXorq(t model.Type) model.Type {
	if name, _, _ := SplitType(t.Name); t.Kind == model.Unknown && (name == "geometry" || name == "geography") {
		t.Kind = model.Kind("geospatial:" + name)
	}
	t.Length, t.Name = 0, ""
	if t.Kind == model.Time {
		t.Scale, t.HasScale, t.Zone = 0, false, ""
	}
	return t
}

// Lists is how an engine's SQL takes containers apart. Each field is a format.
type Lists struct {
	Transform string // of a list %[1]s, naming each element %[2]s and giving %[3]s
	Entries   string // of a map, as a list of pairs
	List      string // of some values, already joined by commas
	JSON      string // of a list of texts, as text
	// Field is SQL for a struct's field, counted from 0.
	Field func(value string, t model.Type, n int) string
	// Scalar is SQL for the text of any other value.
	Scalar func(value string, t model.Type) string
}

// Text is SQL for a value as the text that [decoderOf] reads. Every level is
// text in the level above, since the engines' own JSON rounds or drops values.
func (l Lists) Text(value string, t model.Type) string { return l.text(value, t, 0) }

func (l Lists) text(value string, t model.Type, depth int) string {
	switch {
	case t.Kind == model.Map:
		return l.text(fmt.Sprintf(l.Entries, value), EntriesOf(t), depth)
	case t.Kind == model.Array:
		element := fmt.Sprintf("e%d", depth)
		return fmt.Sprintf(l.JSON, fmt.Sprintf(l.Transform, value, element, l.text(element, *t.Elem, depth+1)))
	case t.Kind == model.Struct && len(t.Fields) > 0:
		fields := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = l.text(l.Field(value, t, i), field.Type, depth)
		}
		list := fmt.Sprintf(l.JSON, fmt.Sprintf(l.List, strings.Join(fields, ", ")))
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", value, list)
	}
	return l.Scalar(value, t)
}
