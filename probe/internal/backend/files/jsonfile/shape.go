package jsonfile

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"driftline/model"
	"driftline/probe/internal/backend/files/csvfile"

	"driftline/model/redact"
)

const (
	mostFields = 10_000
	mostDepth  = 64
)

// A shape is what the values at one place in the rows have in common.
type shape struct {
	kind    jsontext.Kind // of the first byte of a value; 0 if all were null, and '"' for any mixture
	numbers csvfile.Numbers
	item    *shape
	fields  []*field
	byName  map[string]*field
	objects int // counts those read, to tell a repeated name

	settled model.Type
	tally   tally
}

type field struct {
	shape
	name, stored string
	place        int
	lastObject   int
}

func kindOf(decoder *jsontext.Decoder) jsontext.Kind {
	if kind := decoder.PeekKind(); kind != 'f' {
		return kind
	}
	return 't'
}

// observe widens s to hold the next value. If types are fixed, a misfit changes nothing.
func (s *shape) observe(decoder *jsontext.Decoder, fixed bool) error {
	kind := kindOf(decoder)
	switch {
	case kind == 'n' || kind == 0 || fixed && s.kind != 0 && kind != s.kind:
		return decoder.SkipValue()
	case s.kind == 0:
		s.kind = kind
	case s.kind != kind:
		s.kind = '"'
	}
	switch s.kind {
	case '0':
		written, err := decoder.ReadValue()
		if isNew := s.numbers == (csvfile.Numbers{}); err == nil &&
			(isNew || !fixed || isInteger(written) || !s.numbers.Type().Kind.IsInteger()) {
			s.numbers.Add(written)
		}
		return err
	case '[':
		if s.item == nil {
			s.item = &shape{}
		}
		return within(decoder, ']', func() error { return s.item.observe(decoder, fixed) })
	case '{':
		return s.eachField(decoder, func(f *field) error { return f.observe(decoder, fixed) })
	}
	return decoder.SkipValue()
}

// eachNumbers visits the numbers at this place, and at every place inside it.
func (s *shape) eachNumbers(visit func(*csvfile.Numbers)) {
	switch s.kind {
	case '0':
		visit(&s.numbers)
	case '[':
		s.item.eachNumbers(visit)
	case '{':
		for _, f := range s.fields {
			f.eachNumbers(visit)
		}
	}
}

func isInteger(number []byte) bool { return !bytes.ContainsAny(number, ".eE") }

// within calls next for each member of the array or object that starts here.
func within(decoder *jsontext.Decoder, end jsontext.Kind, next func() error) error {
	if decoder.StackDepth() > mostDepth {
		return redact.Errorf("values are nested more than %d deep", mostDepth)
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != end {
		err = next()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// eachField calls read at each value of the object that starts here.
func (s *shape) eachField(decoder *jsontext.Decoder, read func(*field) error) error {
	s.objects++
	return within(decoder, '}', func() error {
		quoted, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		name := unquote(quoted)
		f := s.fieldNamed(name)
		for n := 0; f.lastObject == s.objects && len(s.fields) <= mostFields; n++ {
			f = s.fieldNamed([]byte(string(name) + "_duplicated_" + strconv.Itoa(n)))
		}
		f.lastObject = s.objects
		if len(s.fields) > mostFields {
			return redact.Errorf("the objects at one place have more than 10,000 different keys")
		}
		return read(f)
	})
}

func (s *shape) fieldNamed(name []byte) *field {
	f := s.byName[string(name)]
	if f == nil {
		f = &field{name: string(name), place: len(s.fields)}
		if s.byName == nil {
			s.byName = map[string]*field{}
		}
		s.byName[f.name] = f
		s.fields = append(s.fields, f)
	}
	return f
}

// unquote gives the text of a string that the decoder has checked.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return text
}
