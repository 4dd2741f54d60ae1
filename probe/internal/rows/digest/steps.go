package digest

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// A value is a column on its way through a rule's steps.
type value struct {
	*Dialect
	Column
	// unfinished is true of the values to which the server cannot apply a step in full, as to trim a tab.
	unfinished []string
}

// apply does a step on the server, if it can.
func (v *value) apply(step compare.Step) (done bool) {
	isInteger := step.From.Kind.IsInteger()
	isWhole := isInteger || step.From.Precision > 0 && step.From.Scale == 0 // as Snowflake's integers are
	switch {
	case step.Op == compare.OpTimezone:
		return true
	case step.Op == compare.OpUnpad:
		v.SQL = v.trimmed("TRAILING", ' ', v.SQL)
	case step.Op == compare.OpKeyForm:
		return v.keyForm(step)
	case step.Op == compare.OpNullValues && (v.Form == Text || v.Form == Number):
		v.SQL = fmt.Sprintf("CASE WHEN %s THEN NULL ELSE %s END", v.isOneOf(v.SQL, v.sentinels(step)...), v.SQL)
	case step.Op == compare.OpValueMap:
		return v.mapValues(step.Replacements)
	case step.Op == compare.OpTrim:
		v.trim(step.Trim)
	case step.Op == compare.OpLowercase:
		v.lower()
	case step.Op == compare.OpPadZeros && (v.Form == Text || isWhole):
		v.pad(step.Width)
	case step.Op == compare.OpCast && isWhole && step.To.Kind == model.String:
		v.Form = Text
	case step.Op == compare.OpCast:
		return step.To.Kind == model.Int64 && (isInteger || step.From.Kind == model.Boolean) ||
			step.To.Kind.IsFloat() && step.From.Kind.IsFloat()
	default:
		return false
	}
	return true
}

// keyForm gives equal keys equal text, if the server can.
func (v *value) keyForm(step compare.Step) bool {
	if step.To.Kind != model.String { // a decimal or a timestamp, whose text the step leaves as it is
		return true
	}
	meaning := step.Key.Match.Meaning
	if meaning == nil {
		return false
	}
	own, other := meaning.Source.Kind, meaning.Target.Kind
	if step.Key.Side == compare.Target {
		own, other = other, own
	}
	if own == model.String && other == model.UUID {
		v.unfinished = append(v.unfinished, fmt.Sprintf("%s NOT LIKE '________-____-____-____-____________'", v.SQL))
		v.lower()
		return true
	}
	return own == model.UUID && other == model.String
}

// sentinels spells a step's values in the column's form.
func (v *value) sentinels(step compare.Step) []string {
	if v.Form == Text {
		return step.Values
	}
	var spelled []string
	for _, text := range step.Values {
		if number, ok := new(big.Rat).SetString(strings.NewReplacer("true", "1", "false", "0").Replace(text)); ok {
			if digits, _ := number.FloatPrec(); digits <= v.Scale {
				spelled = append(spelled, number.FloatString(v.Scale))
			}
		}
	}
	return spelled
}

// isOneOf leaves out the texts that the server cannot hold, as no value equals them.
func (v *value) isOneOf(sql string, texts ...string) string {
	var literals []string
	for _, text := range texts {
		if literal, ok := v.Literal(text); ok {
			literals = append(literals, v.bytes(literal))
		}
	}
	if len(literals) == 0 {
		return "FALSE"
	}
	return fmt.Sprintf("%s IN (%s)", v.bytes(sql), strings.Join(literals, ", "))
}

func (v *value) mapValues(entries []compare.Replacement) bool {
	var cases []string
	for _, entry := range slices.Backward(entries) { // the last of two equal keys wins
		to, ok := v.Literal(entry.To)
		if !ok {
			return false
		}
		cases = append(cases, fmt.Sprintf("WHEN %s THEN %s", v.isOneOf(v.SQL, entry.From), to))
	}
	v.SQL = fmt.Sprintf("CASE %s ELSE %s END", strings.Join(cases, " "), v.SQL)
	return true
}

// trim strips only spaces, which is all that every server can do fast.
func (v *value) trim(mode compare.WhitespaceMode) {
	ends := map[compare.WhitespaceMode]string{
		compare.TrimLeft:  "LEADING",
		compare.TrimRight: "TRAILING",
		compare.TrimBoth:  "BOTH",
	}[mode]
	v.SQL = v.trimmed(ends, ' ', v.SQL)
	blanks := strings.Split(textual.Whitespace, "")
	if mode != compare.TrimRight {
		v.unfinished = append(v.unfinished, v.isOneOf(v.first(v.SQL), blanks...))
	}
	if mode != compare.TrimLeft {
		v.unfinished = append(v.unfinished, v.isOneOf(v.last(v.SQL), blanks...))
	}
}

// lower changes only text that is all ASCII, since servers disagree about the rest.
func (v *value) lower() {
	beyondASCII := v.size(v.SQL) + " > " + v.length(v.SQL)
	v.SQL = fmt.Sprintf("CASE WHEN %s THEN %[2]s ELSE lower(%[2]s) END", beyondASCII, v.SQL)
	v.unfinished = append(v.unfinished, beyondASCII)
}

func (v *value) pad(width int) {
	signed := v.Concat(v.first(v.SQL), v.padded(fmt.Sprintf("substring(%s, 2)", v.SQL), max(width-1, 1)))
	v.Form, v.SQL = Text, fmt.Sprintf("CASE WHEN %s >= %d THEN %s WHEN %s THEN %s ELSE %s END",
		v.length(v.SQL), width, v.SQL, v.isOneOf(v.first(v.SQL), "-", "+"), signed, v.padded(v.SQL, max(width, 1)))
}

// distinct is SQL whose values are equal only if v's are, whatever the collation and however long they are.
func (v *value) distinct() string {
	if v.Form == Text || v.Form == List {
		return fmt.Sprintf(v.Hash, v.SQL)
	}
	return v.cheapest()
}

func (v *value) cheapest() string { return cmp.Or(v.Bare, v.SQL) }

// encode gives the parts of a row's text for v, with a number padded to scale.
// They show where they end, and NULL apart from any value.
func (v *value) encode(scale int) []string {
	if v.Form == Text || v.Form == List {
		return []string{v.digits(v.size(v.SQL)), "':'", v.SQL}
	}
	padding := strings.Repeat("0", scale-v.Scale)
	if padding == "" {
		return []string{v.cheapest(), "','"}
	}
	if v.Scale == 0 {
		padding = "." + padding
	}
	return []string{v.cheapest(), fmt.Sprintf("CASE WHEN %s IS NULL THEN ',' ELSE '%s,' END", v.cheapest(), padding)}
}
