package rows

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
)

// identityNames names what tells the differing rows apart: the key, or else a hash of the row.
func (c *Comparison) identityNames() []string {
	if len(c.plan.Keys) == 0 {
		return []string{compare.WholeRow}
	}
	return c.summary.Keys
}

func (c *Comparison) identityType(i int) model.Type {
	if len(c.plan.Keys) == 0 {
		return model.Type{Kind: model.String}
	}
	return c.stored.Key(i).Type
}

// identify gives one text for all the spellings of a row's identity.
func (c *Comparison) identify(key []compare.Value) string {
	var id []byte
	for i, value := range key {
		id = append(id, ',')
		if !value.Null {
			id = strconv.AppendQuote(id, canonical(value.Text, c.identityType(i)))
		}
	}
	return string(id)
}

// canonical gives one text for all the ways in which a value of a type may be
// written, as by Veridelta or by hand. Nothing is rounded, so no two values share one.
func canonical(text string, t model.Type) string {
	const longestNumber = 400 // with its exponent, which big.Rat would spell out
	switch kind := t.Kind; {
	case kind.IsFloat():
		bits := map[bool]int{true: 64, false: 32}[kind == model.Float64]
		if number, err := strconv.ParseFloat(text, bits); err == nil {
			return strconv.FormatFloat(number+0, 'g', -1, bits)
		}
	case kind.IsNumeric():
		if _, err := strconv.ParseFloat(text, 64); err == nil && len(text) < longestNumber &&
			!strings.ContainsAny(text, "xX_") {
			if number, ok := new(big.Rat).SetString(text); ok {
				return number.RatString()
			}
		}
	case kind == model.Date, kind == model.Timestamp, kind == model.Time:
		for _, layout := range []string{
			"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05", time.DateOnly, time.TimeOnly,
		} {
			if instant, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
				return instant.UTC().Format(time.RFC3339Nano)
			}
		}
	}
	return text
}
