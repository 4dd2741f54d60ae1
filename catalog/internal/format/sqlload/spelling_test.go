package sqlload

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"driftline/catalog/internal/syntax/tomldoc"
)

// A field is a key with a string, or with a table of further fields.
type field struct {
	key, value string
	fields     []field
	isTable    bool
}

func tableOf(key string, fields ...field) field {
	return field{key: key, fields: fields, isTable: true}
}

// A speller writes fields in a TOML spelling that it picks at random at each level.
type speller struct {
	*rand.Rand
	comments int
}

func pick[T any](r *rand.Rand, among ...T) T { return among[r.IntN(len(among))] }

func (s *speller) key(key string) string { return pick(s.Rand, tomldoc.Key(key), strconv.Quote(key)) }

func (s *speller) comment() string {
	if s.IntN(3) > 0 {
		return ""
	}
	s.comments++
	return fmt.Sprintf(` # note %d, [x] = "{"`, s.comments)
}

// pairs spells a field as `key = value`, or as one dotted pair for each of its fields.
func (s *speller) pairs(f field) (pairs []string) {
	if len(f.fields) > 0 && s.IntN(2) == 0 {
		for _, inner := range f.fields {
			for _, pair := range s.pairs(inner) {
				pairs = append(pairs, s.key(f.key)+pick(s.Rand, ".", " . ")+pair)
			}
		}
		return pairs
	}
	value := f.value
	if f.isTable {
		for _, inner := range f.fields {
			pairs = append(pairs, s.pairs(inner)...)
		}
		value = pick(s.Rand, "{ "+strings.Join(pairs, ", ")+" }", "{"+strings.Join(pairs, " ,")+"}")
		if len(pairs) > 0 && s.IntN(5) == 0 {
			value = "{\n  " + strings.Join(pairs, ",\n  ") + pick(s.Rand, "", ",") + "\n}"
		}
	} else if !strings.HasPrefix(value, "[") {
		value = pick(s.Rand, `"`+value+`"`, "'"+value+"'", `"""`+value+`"""`)
	}
	return []string{s.key(f.key) + pick(s.Rand, " = ", "=", "\t=  ") + value}
}

// section spells a table's own lines, and then the tables that get a header.
func (s *speller) section(header string, fields []field) string {
	var own, below string
	for _, f := range fields {
		if f.isTable && s.IntN(3) > 0 {
			below += s.section(strings.TrimPrefix(header+"."+s.key(f.key), "."), f.fields)
			continue
		}
		for _, pair := range s.pairs(f) {
			if note := s.comment(); note != "" {
				own += note + "\n"
			}
			own += pick(s.Rand, "", "  ", "\t") + pair + pick(s.Rand, "", " # at the end") + "\n"
		}
	}
	if header == "" || own == "" && below != "" && s.IntN(2) == 0 {
		return own + below
	}
	own = "[" + header + "]" + s.comment() + "\n" + own + pick(s.Rand, "", "\n")
	return pick(s.Rand, own+below, own+below, below+own)
}

func (s *speller) file(fields ...field) string {
	text := s.section("", fields)
	text = pick(s.Rand, text, strings.TrimRight(text, "\n"))
	return pick(s.Rand, "", "", "\ufeff") + pick(s.Rand, text, strings.ReplaceAll(text, "\n", "\r\n"))
}
