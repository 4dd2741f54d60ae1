package rowsql

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/awkward"
	"driftline/probe/internal/rows/textual"
)

// A Server is the dialect of an engine that holds both tables. A template takes
// its arguments as %[1]s, %[2]s and so on. Where a template is empty or a
// function nil, the rules that need it are refused.
//
// Every server must also know CASE, CAST, coalesce, abs, length, substr, lpad,
// "||", IS DISTINCT FROM, FULL JOIN, row_number and LIMIT.
type Server struct {
	// Name is the product's name, for messages.
	Name string
	// String quotes text. It gives false for text that the server cannot hold.
	String func(text string) (literal string, ok bool)
	// Constant makes the literal rows that the server is tried on.
	Constant awkward.Constant

	// The names of types, for CAST. Integer and Float have 64 bits. Timestamp has
	// no zone; it and ZonedTimestamp hold microseconds.
	TextType, IntegerType, FloatType, TimestampType, ZonedTimestampType string
	// DecimalType names a type that holds at least these digits. With
	// UnboundedDecimals, one with a precision of 0 holds any.
	DecimalType       func(precision, scale int) string
	UnboundedDecimals bool
	// DecimalsRoundOnce is whether a CAST from decimal to float gives the nearest. If not, it goes by way of text.
	DecimalsRoundOnce bool
	// FloatKeys is whether joins and groups take NaN for NaN, and -0.0 for 0.0.
	FloatKeys bool
	// Truncate rounds a number toward zero.
	Truncate string
	// AsText spells the kinds that it lists as cast_to: String does. Integers and booleans need no entry.
	AsText map[model.Kind]string
	// UTCClock turns a zoned timestamp into the naive one of its UTC clock.
	UTCClock string
	// Canonical converts the text of the kinds that it lists, such as JSON, to a value
	// that is equal for two spellings of one meaning, and that rows can be grouped by.
	Canonical map[model.Kind]string
	// JSONFailsOn is true of the documents, if any, that Canonical leaves as text though they are valid.
	JSONFailsOn string
	// ShortestFloat32 is the float64 nearest to a float32's shortest spelling.
	// ShortestDecimal is the decimal of a finite float's shortest spelling.
	ShortestFloat32, ShortestDecimal string
	// EqualLists compares two lists or structs of one type, with the NULLs and NaNs in them equal.
	EqualLists string
	// EqualListsFailOn, if set, finds the types that EqualLists would get wrong.
	EqualListsFailOn func(model.Type) bool
	// SortsLists is whether ORDER BY puts together just the lists that EqualLists finds equal.
	SortsLists bool

	// TrimLeft and TrimRight strip from text any of the characters in other text.
	TrimLeft, TrimRight string
	// Lower lowercases text. LowerFailsOn is a pattern that finds what it would get wrong, such as [İΣ].
	Lower, LowerFailsOn string
	// Levenshtein is the distance between two texts, in code points.
	Levenshtein string
	Regex       RegexSyntax
}

// RegexSyntax says how a server spells regular expressions. Classes are always spelled out.
type RegexSyntax struct {
	// Finds is whether text holds a match for a pattern, anywhere.
	Finds string
	// ReplaceAll takes text, a pattern and a replacement.
	ReplaceAll string
	// Start and End match only at the very ends of the text.
	Start, End string
	// Character spells any code point but 0, in a class or outside one.
	Character func(c rune) string
	// Group refers to group %[1]d, from 1 to 9, in a replacement, and WholeMatch to the match. Escape keeps
	// the rest of one plain.
	Group, WholeMatch string
	Escape            *strings.Replacer
	// Perl is whether the first alternative that fits wins, as in RE2 and Java,
	// and not the longest. It implies (?:...) and lazy repetition.
	Perl bool
}

// CompareHere is the way out of any refusal.
const CompareHere = "compare here, with pushdown: false on both sides (for diff, --pushdown=false)"

func (s *Server) refuse(setting compare.Op, detail string) error {
	return fmt.Errorf("%s cannot apply %s exactly%s; change the rule, or %s", s.Name, setting, detail, CompareHere)
}

var errNoLiteral = errors.New(" to text that it cannot hold")

// literals quotes each text.
func (s *Server) literals(texts ...string) ([]string, error) {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		var ok bool
		if quoted[i], ok = s.String(text); !ok {
			return nil, errNoLiteral
		}
	}
	return quoted, nil
}

// literal quotes text of our own, which any server holds.
func (s *Server) literal(text string) string {
	quoted, _ := s.String(text)
	return quoted
}

// errUnable refuses a rule with no more to say.
var errUnable = errors.New("")

// fill fills in a template, if the server has it.
func fill(template string, args ...any) (string, error) {
	if template == "" {
		return "", errUnable
	}
	return fmt.Sprintf(template, args...), nil
}

// StepAmong implements [Dialect].
func (s *Server) StepAmong(steps []compare.Step, n int, value string) (Transform, error) {
	return s.Step(steps[n], value)
}

// Step implements [Dialect].
func (s *Server) Step(step compare.Step, value string) (t Transform, err error) {
	t.SQL = value
	//exhaustive:enforce
	switch step.Op {
	case compare.OpNullValues:
		t.SQL, err = s.nullValues(step, value)
	case compare.OpRegexReplace:
		regexes, invalid := CompileRegexes(step.Replacements)
		if invalid != nil {
			return t, invalid
		}
		for i := 0; i < len(regexes) && err == nil; i++ {
			t.SQL, err = s.replace(t.SQL, regexes[i], step.Replacements[i])
		}
	case compare.OpTrim:
		if step.Trim != compare.TrimRight {
			t.SQL, err = fill(s.TrimLeft, t.SQL, s.literal(textual.Whitespace))
		}
		if step.Trim != compare.TrimLeft && err == nil {
			t.SQL, err = fill(s.TrimRight, t.SQL, s.literal(textual.Whitespace))
		}
	case compare.OpLowercase:
		if t.SQL, err = fill(s.Lower, value); s.LowerFailsOn != "" && err == nil {
			t.Inexact, err = fill(s.Regex.Finds, value, s.literal(s.LowerFailsOn))
		}
	case compare.OpValueMap:
		t.SQL, err = s.mapValues(step, value)
	case compare.OpPadZeros:
		t, err = s.asText(Value{value, step.From})
		t.SQL = fmt.Sprintf("CASE WHEN length(%[1]s) >= %[2]d THEN %[1]s WHEN substr(%[1]s, 1, 1) IN ('-', "+
			"'+') THEN substr(%[1]s, 1, 1) || lpad(substr(%[1]s, 2), %[3]d, '0') ELSE lpad(%[1]s, %[4]d, '0') END",
			t.SQL, step.Width, max(step.Width-1, 1), max(step.Width, 1))
	case compare.OpParseTime:
		t, err = s.parseTime(value, step.Format)
	case compare.OpCast:
		t, err = s.convert(Value{value, step.From}, step.To)
	case compare.OpUnpad:
		t.SQL, err = fill(s.TrimRight, value, s.literal(" "))
	case compare.OpTimezone: // changes only the type's label
	case compare.OpKeyForm:
		t.SQL, err = s.keyForm(step, value)
	case compare.OpAssumeTimezone: // whose result would depend on the age of the server's zone database
		err = errUnable
	default:
		err = errUnable
	}
	if err != nil {
		return t, s.refuse(step.Op, err.Error())
	}
	return t, nil
}

func (s *Server) nullValues(step compare.Step, value string) (_ string, err error) {
	sentinels, compared := make([]string, len(step.Values)), value
	for i, text := range step.Values {
		switch from := step.From; {
		case from.Kind.IsFloat():
			sentinels[i] = fmt.Sprintf("CAST('%s' AS %s)", text, s.FloatType)
			compared = s.asFloat(Value{value, from})
		case from.Kind == model.Decimal:
			sentinels[i] = fmt.Sprintf("CAST('%s' AS %s)", text, s.DecimalType(from.Precision, from.Scale))
		case from.Kind.IsInteger():
			sentinels[i] = fmt.Sprintf("CAST('%s' AS %s)", text, s.DecimalType(38, 0))
		default:
			sentinels[i] = text
		}
	}
	if step.From.Kind == model.String {
		sentinels, err = s.literals(step.Values...)
	}
	return fmt.Sprintf("CASE WHEN %s IN (%s) THEN NULL ELSE %s END", compared, list(sentinels), value), err
}

func (s *Server) mapValues(step compare.Step, value string) (string, error) {
	var text strings.Builder
	text.WriteString("CASE " + value)
	for _, entry := range step.Replacements {
		pair, err := s.literals(entry.From, entry.To)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&text, " WHEN %s THEN %s", pair[0], pair[1])
	}
	return text.String() + " ELSE " + value + " END", nil
}

// Text implements [Dialect]. No value leaves a server for the sake of a message.
func (s *Server) Text(Value) string { return "NULL" }

func (s *Server) float(number float64) string {
	return fmt.Sprintf("CAST('%s' AS %s)", strconv.FormatFloat(number, 'g', -1, 64), s.FloatType)
}

func (s *Server) asFloat(v Value) string {
	switch {
	case v.Type.Kind == model.Float64:
		return v.SQL
	case !s.DecimalsRoundOnce && (v.Type.Kind == model.Decimal || v.Type.Kind == model.Int128):
		v.SQL = fmt.Sprintf("CAST(%s AS %s)", v.SQL, s.TextType)
	}
	return fmt.Sprintf("CAST(%s AS %s)", v.SQL, s.FloatType)
}
