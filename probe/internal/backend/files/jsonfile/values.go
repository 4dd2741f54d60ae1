package jsonfile

import (
	"math/big"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"driftline/model"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/backend/files/csvfile"

	"driftline/model/redact"
)

var errChanged = redact.Errorf("the file changed while it was read")

// settle fixes the type of s and of every shape inside it.
func (s *shape) settle() model.Type {
	t := model.Type{Kind: model.Null}
	switch s.kind {
	case '"':
		t.Kind = model.String
	case 't':
		t.Kind = model.Boolean
	case '0':
		t = s.numbers.Type()
	case '[':
		t = model.Type{Kind: model.Array, Elem: new(s.item.settle())}
	case '{':
		t.Kind = model.Struct
		for i, f := range s.fields {
			t.Fields = append(t.Fields, model.Column{Name: f.name, Type: f.settle()})
			f.stored = arrowrows.FieldName(i)
		}
	}
	s.settled = t
	return t
}

// value reads the next value as its settled type is stored. A misfit is NULL if that is allowed.
func (s *shape) value(r reader, allowMisfit bool) (any, error) {
	decoder := r.Decoder
	kind := kindOf(decoder)
	switch {
	case kind == '[' && s.kind == kind:
		items := []any{}
		err := within(decoder, ']', func() error {
			item, err := s.item.value(r, allowMisfit)
			items = append(items, item)
			return err
		})
		return items, err
	case kind == '{' && s.kind == kind:
		return s.object(r, allowMisfit)
	}
	written, err := decoder.ReadValue()
	if err != nil || kind == 'n' {
		return nil, err
	}
	value := s.scalar(kind, written)
	switch {
	case value == nil && !allowMisfit:
		return nil, errChanged
	case value == nil:
		s.tally.misfits++
	case r.text.Lost(written):
		s.tally.undecodable++
	case s.kind == '"' && kind != '"':
		s.tally.madeText++
	}
	return value, nil
}

func (s *shape) object(r reader, allowMisfit bool) (any, error) {
	values := make(map[string]any, len(s.fields))
	for _, f := range s.fields {
		values[f.stored] = nil
	}
	err := s.eachField(r.Decoder, func(f *field) (err error) {
		values[f.stored], err = f.value(r, allowMisfit)
		return err
	})
	if len(s.fields) == 0 {
		return "{}", err
	}
	return values, err
}

// scalar returns nil for a value that does not fit.
func (s *shape) scalar(kind jsontext.Kind, written jsontext.Value) any {
	switch {
	case s.settled.Kind == model.String:
		return asText(kind, written)
	case kind != s.kind:
		return nil
	}
	switch s.settled.Kind {
	case model.Boolean:
		return written[0] == 't'
	case model.Int64:
		if value, err := strconv.ParseInt(string(written), 10, 64); err == nil {
			return value
		}
	case model.Int128:
		if value, ok := new(big.Int).SetString(string(written), 10); ok {
			return value
		}
	case model.Float64:
		if value, err := strconv.ParseFloat(string(written), 64); err == nil {
			return value
		}
	case model.Decimal:
		if value, ok := new(big.Rat).SetString(string(written)); ok {
			return arrowrows.RatDecimal(value, s.settled)
		}
	}
	return nil
}

func asText(kind jsontext.Kind, written jsontext.Value) string {
	switch kind {
	case '"':
		return string(unquote(written))
	case '0': // 1.50 and 1.5 are one number, so they are one text
		var number csvfile.Numbers
		if number.Add(written) && number.Type().Kind == model.Float64 && len(written) <= len("-1.2345678901234567") {
			value, _ := strconv.ParseFloat(string(written), 64)
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	case '[', '{':
		written = written.Clone()
		_ = written.Format(jsontext.AllowDuplicateNames(true), jsontext.SpaceAfterColon(true),
			jsontext.SpaceAfterComma(true)) // the decoder has checked it
	}
	return string(written)
}
