package repair

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// errUnfit is for a value that a type would refuse, cut or round.
var errUnfit = errors.New("the value does not fit")

// A converter makes a value one of the target's types, and never loses anything.
type converter struct {
	engine model.Engine
	// meaning says how the comparison read the column's text.
	meaning compare.Meaning
}

func (c converter) convert(v value, to model.Type) (value, error) {
	switch kind := to.Kind; {
	case v.kind == model.Null:
		return v, nil
	case isNested(kind):
		return c.nested(v, to)
	case kind == model.Boolean:
		return asBoolean(v)
	case kind.IsNumeric():
		return c.number(v, to)
	case kind == model.Binary:
		return c.bytes(v, to)
	case kind == model.Date, kind == model.Timestamp:
		return c.instant(v, to)
	case kind == model.Time, kind == model.Interval:
		return c.length(v, to)
	case kind == model.UUID:
		return asUUID(v)
	case kind == model.JSON, kind == model.JSONB:
		return c.document(v, to)
	case kind == model.Unknown && strings.HasPrefix(to.Name, "bit") && v.kind.IsInteger():
		return asBits(v, to)
	}
	return c.text(v, to)
}

func fitsIf(v value, fits bool) (value, error) {
	if !fits {
		return v, errUnfit
	}
	return v, nil
}

func asBoolean(v value) (value, error) {
	word := map[string]string{
		"true": "true", "t": "true", "1": "true", "1.0": "true",
		"false": "false", "f": "false", "0": "false", "0.0": "false",
	}[strings.ToLower(v.text)]
	return fitsIf(value{kind: model.Boolean, text: word}, word != "")
}

func asUUID(v value) (value, error) {
	if v.kind == model.Binary && len(v.text) == 16 {
		return text(textual.SpellUUID([16]byte([]byte(v.text)))), nil
	}
	id, isUUID := textual.CanonicalUUID(v.text)
	return fitsIf(text(id), isUUID)
}

// mysqlBytes are the limits of the types whose names do not state one.
var mysqlBytes = map[string]int{"tiny": 1<<8 - 1, "": 1<<16 - 1, "medium": 1<<24 - 1}

// holds reports whether a text or binary type takes a value of this many characters and bytes.
func (c converter) holds(to model.Type, characters, bytes int) bool {
	switch {
	case c.engine == model.SQLite:
		return true
	case to.Length > 0:
		return characters <= to.Length
	case c.engine == model.MySQL:
		limit, isLimited := mysqlBytes[strings.TrimSuffix(strings.TrimSuffix(to.Name, "text"), "blob")]
		return !isLimited || bytes <= limit
	}
	return to.Name != "name" || bytes < 64
}

func (c converter) bytes(v value, to model.Type) (value, error) {
	data := v.asText()
	switch {
	case v.kind == model.Binary:
		data = v.text
	case v.kind == model.UUID && to.Length < len(v.text):
		decoded, _ := hex.DecodeString(strings.ReplaceAll(v.text, "-", ""))
		data = string(decoded)
	default:
		decoded, isSpelled := textual.ReadHexBytes(data)
		if !isSpelled || c.meaning.Notation == compare.ByteEscapes {
			decoded, isSpelled = textual.ReadEscapedBytes(data)
		}
		if isSpelled {
			data = string(decoded)
		}
	}
	isPadded := to.Name == "fixed" && len(data) < to.Length
	return fitsIf(value{kind: model.Binary, text: data}, c.holds(to, len(data), len(data)) && !isPadded)
}

func (c converter) document(v value, to model.Type) (value, error) {
	document := v.text
	if v.kind != model.String {
		document = v.asJSON()
	}
	hasNUL := strings.Contains(strings.ReplaceAll(document, `\\`, ""), `\u0000`)
	return fitsIf(text(document), json.Valid([]byte(document)) && (!hasNUL || to.Kind != model.JSONB))
}

func (c converter) text(v value, to model.Type) (value, error) {
	written, labels := v.asText(), to.Labels()
	members := []string{written}
	if strings.HasPrefix(to.Name, "set(") {
		members = membersOf(v)
		written = strings.Join(members, ",")
	}
	if to.Name == "char" && c.engine != model.SQLite {
		written = strings.TrimRight(written, " ")
	}
	isNoLabel := func(member string) bool { return !slices.Contains(labels, member) }
	switch {
	case labels != nil && slices.ContainsFunc(members, isNoLabel),
		c.engine == model.Postgres && strings.Contains(written, "\x00"),
		c.engine != model.SQLite && !utf8.ValidString(written):
		return v, errUnfit
	}
	return fitsIf(text(written), c.holds(to, utf8.RuneCountInString(written), len(written)))
}

// membersOf lists what a list or one of MySQL's sets holds.
func membersOf(v value) (members []string) {
	if v.kind != model.Array && v.text != "" {
		return strings.Split(v.text, ",")
	}
	for _, item := range v.items {
		members = append(members, item.asText())
	}
	return members
}

func (c converter) nested(v value, to model.Type) (value, error) {
	if !isNested(v.kind) {
		return c.split(v, to)
	}
	if to.Kind == model.Struct {
		return c.fields(v, to)
	}
	if v.kind == model.Struct || to.Length > 0 && to.Length != len(v.items) {
		return v, errUnfit
	}
	converted := value{kind: to.Kind, items: make([]value, len(v.items))}
	for i, item := range v.items {
		part := partOf(to, i)
		if c.engine == model.Postgres && item.kind == model.Array && !isJSON(part.Kind) && part.Kind != model.Array {
			part = to // whose arrays have any number of dimensions, but must be regular
			if len(item.items) == 0 || len(item.items) != len(v.items[0].items) {
				return v, errUnfit
			}
		}
		var err error
		if converted.items[i], err = c.convert(item, part); err != nil {
			return v, err
		}
	}
	return converted, nil
}

func isJSON(kind model.Kind) bool { return kind == model.JSON || kind == model.JSONB }

// split reads text that spells a value of a nested type.
func (c converter) split(v value, to model.Type) (value, error) {
	if c.meaning.Source.Name == compare.HoldsSet && to.Kind == model.Array && !isNested(to.Elem.Kind) {
		list := value{kind: model.Array}
		for _, member := range membersOf(v) {
			list.items = append(list.items, text(member))
		}
		return c.nested(list, to)
	}
	node, isNested := textual.ReadNested(v.text, to)
	if !isNested {
		return v, errUnfit
	}
	return c.nested(valueOf(node, to, func(s string, _ model.Type) value { return text(s) }), to)
}

// fields pairs those of a struct by name. One that the target lacks must be NULL.
func (c converter) fields(v value, to model.Type) (_ value, err error) {
	converted := value{kind: model.Struct, names: to.Fields.Names(), items: slices.Repeat([]value{null}, len(to.Fields))}
	for i, name := range v.names {
		at := to.Fields.Index(name)
		if at < 0 && v.items[i].kind != model.Null {
			return v, errUnfit
		}
		if at < 0 {
			continue
		}
		if converted.items[at], err = c.convert(v.items[i], to.Fields[at].Type); err != nil {
			return v, err
		}
	}
	return fitsIf(converted, v.kind == model.Struct)
}
