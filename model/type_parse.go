package model

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// MaxTypeDepth is the deepest nesting of arrays, maps and structs that is read.
const MaxTypeDepth = 64

var (
	kinds = []Kind{
		Null, Boolean, Int8, Int16, Int32, Int64, Int128, Uint8, Uint16, Uint32, Uint64, Float16, Float32, Float64,
		Decimal, String, Binary, BinaryView, Date, Time, Timestamp, Interval, UUID, INET, MACAddr, JSON, JSONB,
		Array, Map, Struct, Unknown,
	}
	spatialKind = regexp.MustCompile(`^(geospatial|(multi)?(point|linestring|polygon))(:(geometry|geography))?(;\d+)?$`)
)

// ParseType reads a type as [Type.MarshalText] spells it. Letter case and
// blanks between the parts do not matter.
func ParseType(text string) (Type, error) {
	p := typeParser{rest: text}
	t, err := p.parse(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = errors.New("there is text after the type")
	}
	if err != nil {
		return Type{}, fmt.Errorf("type %.80q: %w", text, err)
	}
	return t, nil
}

type typeParser struct{ rest string }

// take consumes token if it comes next.
func (p *typeParser) take(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return ok
}

// until consumes and trims the text before the first of stops.
func (p *typeParser) until(stops string) string {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(text)
}

// quoted consumes the rest of a word whose opening quote was taken.
func (p *typeParser) quoted() (string, error) {
	var word strings.Builder
	for {
		part, rest, closed := strings.Cut(p.rest, "'")
		if !closed {
			return "", errors.New("a quote is not closed")
		}
		word.WriteString(part)
		var doubled bool
		if p.rest, doubled = strings.CutPrefix(rest, "'"); !doubled {
			return word.String(), nil
		}
		word.WriteByte('\'')
	}
}

// list calls item for each comma-separated item between two brackets, if they come next.
func (p *typeParser) list(opening, closing string, item func() error) error {
	if !p.take(opening) || p.take(closing) {
		return nil
	}
	for more := true; more; more = p.take(",") {
		if err := item(); err != nil {
			return err
		}
	}
	if !p.take(closing) {
		return fmt.Errorf("%q is not closed", opening)
	}
	return nil
}

func (p *typeParser) parse(depth int) (Type, error) {
	if depth > MaxTypeDepth {
		return Type{}, fmt.Errorf("it nests deeper than %d levels", MaxTypeDepth)
	}
	t := Type{NotNull: p.take("!")}
	t.Kind = Kind(strings.ToLower(p.until("(<,>")))
	if t.Kind == "" {
		return t, errors.New("a type is missing, such as int64 or string")
	}
	if !slices.Contains(kinds, t.Kind) && !spatialKind.MatchString(string(t.Kind)) {
		return t, fmt.Errorf("%.40q is not a type; did you mean %q?", t.Kind, Nearest(t.Kind, kinds))
	}
	if err := p.list("(", ")", func() error { return p.argument(&t) }); err != nil {
		return t, err
	}
	if err := p.list("<", ">", func() error { return p.part(&t, depth+1) }); err != nil {
		return t, err
	}
	if (t.Kind == Array || t.Kind == Map) && t.Elem == nil {
		return t, fmt.Errorf("%s needs the types it holds, as in array<int64> or map<string, int64>", t.Kind)
	}
	return t, nil
}

func (p *typeParser) argument(t *Type) (err error) {
	timed := t.Kind == Time || t.Kind == Timestamp
	if p.take("'") {
		word := &t.Name
		if timed {
			word = &t.Zone
		} else if t.Kind == Interval {
			word = &t.Unit
		}
		*word, err = p.quoted()
		return err
	}
	text := p.until(",)")
	n, err := strconv.Atoi(text)
	switch {
	case err != nil:
		return fmt.Errorf("%.40q is neither a number nor in single quotes", text)
	case t.Kind == Decimal && t.Precision == 0 && n > 0:
		t.Precision = n
	case !t.HasScale && (timed && n >= 0 || t.Precision > 0):
		t.Scale, t.HasScale = n, true
	case (t.Kind == String || t.Kind == Binary || t.Kind == Array) && t.Length == 0 && n > 0:
		t.Length = n
	default:
		return fmt.Errorf("%s does not take %d there", t.Kind, n)
	}
	return nil
}

func (p *typeParser) part(t *Type, depth int) (err error) {
	var name string
	if t.Kind == Struct {
		if !p.take("'") {
			name = p.until(":")
		} else if name, err = p.quoted(); err != nil {
			return err
		}
		if !p.take(":") {
			return errors.New("a struct's field is written as name: type")
		}
	}
	part, err := p.parse(depth)
	switch {
	case err != nil:
		return err
	case t.Kind == Struct:
		t.Fields = append(t.Fields, Column{Name: name, Type: part})
	case t.Kind == Map && t.Key == nil:
		t.Key = &part
	case (t.Kind == Map || t.Kind == Array) && t.Elem == nil:
		t.Elem = &part
	default:
		return fmt.Errorf("%s does not hold %s", t.Kind, part)
	}
	return nil
}
