package rowsql

import (
	"fmt"
	"math"

	"driftline/model"
	"driftline/probe/internal/rows/textual"
)

func unconvertible(t model.Type) error { return fmt.Errorf(" to %s", t) }

func (s *Server) asText(v Value) (t Transform, err error) {
	switch kind := v.Type.Kind; {
	case kind == model.String:
		return Transform{SQL: v.SQL}, nil
	case kind == model.Boolean:
		return Transform{SQL: fmt.Sprintf("CASE WHEN %[1]s THEN 'true' WHEN NOT %[1]s THEN 'false' END", v.SQL)}, nil
	case kind.IsInteger():
		return Transform{SQL: fmt.Sprintf("CAST(%s AS %s)", v.SQL, s.TextType)}, nil
	case kind == model.Date:
		t.Inexact = fmt.Sprintf("%s NOT BETWEEN DATE '0001-01-01' AND DATE '9999-12-31'", v.SQL)
	case isLong(v.Type): // whose scale depends on its values
		return t, unconvertible(v.Type)
	}
	if t.SQL, err = fill(s.AsText[v.Type.Kind], v.SQL); err != nil {
		return t, unconvertible(v.Type)
	}
	return t, nil
}

func (s *Server) convert(v Value, to model.Type) (t Transform, err error) {
	switch from := v.Type.Kind; {
	case to.Kind == model.String:
		return s.asText(v)
	case from == model.String:
		t, err = s.read(v.SQL, to)
		t.Fails = true
	case from == model.Boolean && to.Kind.IsNumeric():
		t.SQL = fmt.Sprintf("CAST(CASE WHEN %[1]s THEN 1 WHEN NOT %[1]s THEN 0 END AS %s)",
			v.SQL, map[bool]string{true: s.FloatType, false: s.IntegerType}[to.Kind.IsFloat()])
	case from.IsNumeric() && to.Kind == model.Boolean:
		t.SQL = fmt.Sprintf("(%s <> 0)", v.SQL)
	case from.IsNumeric() && to.Kind == model.Float64:
		t.SQL = s.asFloat(v)
	case from.IsNumeric() && to.Kind == model.Int64:
		return s.asInteger(v)
	case isInstant(v.Type) && isInstant(to) && (v.Type.Scale <= 6 || to.Kind == model.Date):
		if v.Type.Zone != "" {
			v.SQL, err = fill(s.UTCClock, v.SQL)
		}
		t.SQL = s.asInstant(v.SQL, to)
	default:
		err = unconvertible(v.Type)
	}
	return t, err
}

func (s *Server) asInstant(value string, to model.Type) string {
	return fmt.Sprintf("CAST(%s AS %s)",
		value, map[model.Kind]string{model.Date: "DATE", model.Timestamp: s.TimestampType}[to.Kind])
}

func (s *Server) asInteger(v Value) (t Transform, err error) {
	if !v.Type.Kind.IsInteger() {
		if v.SQL, err = fill(s.Truncate, v.SQL); err != nil {
			return t, err
		}
	}
	inRange := fmt.Sprintf("%[1]s BETWEEN CAST('%[2]d' AS %[4]s) AND CAST('%[3]d' AS %[4]s)",
		v.SQL, int64(math.MinInt64), int64(math.MaxInt64), s.DecimalType(19, 0))
	if v.Type.Kind.IsFloat() {
		inRange = fmt.Sprintf("%[1]s >= %[2]s AND %[1]s < %[3]s", v.SQL, s.float(-0x1p63), s.float(0x1p63))
	}
	return Transform{
		SQL:   fmt.Sprintf("CASE WHEN %s THEN CAST(%s AS %s) END", inRange, v.SQL, s.IntegerType),
		Fails: true,
	}, nil
}

// fits is whether all of text fits a pattern of our own, which is in every server's syntax.
func (s *Server) fits(text, pattern string) string {
	return fmt.Sprintf(s.Regex.Finds, text, s.literal(s.Regex.Start+"("+pattern+")"+s.Regex.End))
}

// readIf converts the text that fits a plain pattern. What fits only the
// whole grammar, a server might read otherwise than the local engine does.
func (s *Server) readIf(text, plain, grammar, converted string) (Transform, error) {
	if s.Regex.Finds == "" {
		return Transform{}, errUnable
	}
	return Transform{
		SQL:     fmt.Sprintf("CASE WHEN %s THEN %s END", s.fits(text, plain), converted),
		Inexact: fmt.Sprintf("NOT %s AND %s", s.fits(text, plain), s.fits(text, grammar)),
	}, nil
}

func (s *Server) read(text string, to model.Type) (Transform, error) {
	switch to.Kind {
	case model.Int64:
		whole, _ := s.asInteger(Value{fmt.Sprintf("CAST(%s AS %s)", text, s.DecimalType(38, 0)), hugeType})
		return s.readIf(text, "[+-]?[0-9]{1,38}", "[+-]?0[0-9]+", whole.SQL)
	case model.Float64:
		const plain = "[+-]?([0-9]{1,40}([.][0-9]{1,40})?|[.][0-9]{1,40})([eE][+-]?[0-9]{1,2})?"
		return s.readIf(text, plain, textual.FloatGrammar, fmt.Sprintf("CAST(%s AS %s)", text, s.FloatType))
	case model.Date:
		t, err := s.parseTime(text, textual.DateFormat)
		t.SQL = s.asInstant(t.SQL, to)
		return t, err
	}
	return s.parseTime(text, textual.TimestampFormat)
}
