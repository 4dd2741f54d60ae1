// Package awkward lists the values that servers tend to get wrong. A server is given them as literal rows
// whose answer is known, before its digests or its pushdown are trusted with a table.
package awkward

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// A Constant is a server's SQL for the value of type t that text spells, as in true, -0.50, NaN, -Infinity,
// 08:15:00.25 or 2031-05-06 08:15:00.25+05:30, with bytes in hexadecimal. It gives false for one that it cannot hold.
type Constant func(text string, t model.Type) (sql string, ok bool)

// A Value is one value, as a server is given it and as it is known to be.
type Value struct {
	SQL string
	// Known is the text that the constant was made from, but with an instant on the UTC clock.
	Known string
}

// Values lists the awkward values of a type and of the steps that it goes through, without NULL.
// It is empty for a type that has no literals, such as a list.
func Values(t model.Type, steps []compare.Step, constant Constant) (values []Value) {
	for _, text := range textsOf(t, steps) {
		written, known, isInstant := strings.Cut(text, " is ")
		if !isInstant || t.Kind != model.Timestamp {
			written, known = text, text
		}
		if sql, ok := constant(written, t); ok && !slices.Contains(values, Value{sql, known}) {
			values = append(values, Value{sql, known})
		}
	}
	return values
}

// Narrowed is the type in which a column is tried: its own, within the digits that every server can name.
func Narrowed(t model.Type) model.Type {
	switch {
	case t.Kind == model.Time:
		t.Scale, t.HasScale = 6, true
	case t.Kind == model.Decimal && t.Precision == 0:
		t.Precision, t.Scale, t.HasScale = 38, 10, true
	case t.Kind == model.Decimal:
		t.Scale = max(t.Scale, 0)
		t.Precision = max(min(t.Precision, 38), t.Scale)
	}
	return t
}

func textsOf(t model.Type, steps []compare.Step) []string {
	switch kind := t.Kind; {
	case kind == model.String:
		return append(namedBy(steps, true), "", " ", "ant", "ant ", " Ant\t", "ANT", "IT", "café", "CAFÉ", "cafe", "🙂",
			`it's a\b`, "7", "-007", "2.5", "2031-05-06")
	case kind == model.Boolean:
		return []string{"true", "false"}
	case kind.IsFloat():
		return floatsOf(kind, namedBy(steps, false))
	case kind.IsNumeric():
		return exactNumbersOf(t, namedBy(steps, false))
	case kind == model.Binary:
		return []string{"61", "", "6100", "6120", "41", "ff00fe"}
	case kind == model.Date:
		return []string{"2031-05-06", "2031-06-05", "1969-12-31", "2000-02-29", "0001-01-01", "9999-12-31"}
	case kind == model.Time:
		return []string{"00:00:00", "08:15:10", "08:15:10.25", "08:15:10.250001", "23:59:59.999999"}
	case kind == model.Timestamp:
		return timestampsOf(t)
	}
	return nil
}

// namedBy lists a value that each step looks for. Text comes with the near misses that a collation would take for it.
func namedBy(steps []compare.Step, isText bool) (texts []string) {
	for _, step := range steps {
		switch {
		case step.Op == compare.OpNullValues && len(step.Values) > 0:
			texts = append(texts, step.Values[0])
		case step.Op == compare.OpValueMap && len(step.Replacements) > 0:
			texts = append(texts, step.Replacements[0].From, step.Replacements[0].To)
		case step.Op == compare.OpParseTime:
			texts = append(texts, strings.NewReplacer("%Y", "2031", "%m", "05", "%d", "06", "%H", "08", "%M", "15",
				"%S", "10", "%.f", ".25", "%z", "+0530", "%F", "2031-05-06", "%T", "08:15:10", "%R", "08:15",
				"%%", "%").Replace(step.Format))
		}
	}
	if isText && texts != nil {
		texts = append(texts, texts[0]+" ", strings.ToLower(texts[0]), strings.ToUpper(texts[0]))
	}
	return texts
}

// sharedNumbers are in every type that can hold them, so that columns of two types have values that match.
var sharedNumbers = []string{"0", "7", "-7", "10", "0.5", "2.5", "-0.01"}

func floatsOf(kind model.Kind, named []string) (texts []string) {
	bits, own := 64, []string{
		"0.3", "0.30000000000000004", "1e22", "-1.2345678901234567e-300", "1.7976931348623157e308",
	}
	if kind != model.Float64 {
		bits, own = 32, []string{"0.1", "1.2345678", "1.2345679", "16777216"}
	}
	for _, text := range slices.Concat(sharedNumbers, named, own) {
		if number, err := strconv.ParseFloat(text, bits); err == nil && math.Abs(number) <= math.MaxFloat64 {
			texts = append(texts, strconv.FormatFloat(number, 'g', -1, bits))
		}
	}
	return append(texts, "-0.0", "NaN", "Infinity", "-Infinity")
}

func exactNumbersOf(t model.Type, named []string) (texts []string) {
	// No server is given an integer of more than 64 bits, and the narrow ones share what they all hold.
	least, most := big.NewRat(0, 1), big.NewRat(math.MaxInt8, 1)
	own := []string{"9007199254740992", "9007199254740993"}
	switch t.Kind {
	case model.Decimal:
		most.SetString(strings.Repeat("9", t.Precision) + fmt.Sprint("e-", t.Scale))
		least.Neg(most)
		own = append(own, fmt.Sprint("-1e-", t.Scale), most.FloatString(t.Scale))
	case model.Int64, model.Int128:
		least, most = big.NewRat(math.MinInt64, 1), big.NewRat(math.MaxInt64, 1)
		own = append(own, least.FloatString(0), most.FloatString(0))
	case model.Int8, model.Int16, model.Int32:
		least.Neg(most)
	}
	for _, text := range slices.Concat(sharedNumbers, named, own) {
		number, ok := new(big.Rat).SetString(text)
		if !ok {
			continue
		}
		if digits, _ := number.FloatPrec(); digits <= t.Scale && number.Cmp(least) >= 0 && number.Cmp(most) <= 0 {
			texts = append(texts, number.FloatString(t.Scale))
		}
	}
	return texts
}

func timestampsOf(t model.Type) []string {
	finest := "2031-05-06 08:15:10.25" + strings.Repeat("0", max(t.Scale-3, 0)) + "1"
	clocks := []string{"2031-05-06 00:00:00", "2031-05-06 08:15:10", "2031-05-06 08:15:10.25", finest}
	if t.Zone == "" {
		// The first does not exist on a clock in New York.
		return append(clocks, "2031-03-09 02:30:00", "1969-12-31 23:59:59.5")
	}
	for i, clock := range clocks {
		clocks[i] = clock + "+00:00 is " + clock
	}
	return append(clocks, "2031-05-06 13:45:10.25+05:30 is 2031-05-06 08:15:10.25",
		"2031-05-05 23:30:00-08:00 is 2031-05-06 07:30:00")
}

// Rows is a subquery of n rows, whose columns are called c0, c1 and so on. Each has its values in turn, and then NULL.
func Rows(columns [][]string, n int) string {
	rows := make([]string, n)
	for row := range rows {
		selected := make([]string, len(columns))
		for i, values := range columns {
			value := "NULL"
			if at := row % (len(values) + 1); at < len(values) {
				value = values[at]
			}
			selected[i] = fmt.Sprintf("%s AS c%d", value, i)
		}
		rows[row] = "SELECT " + strings.Join(selected, ", ")
	}
	return "(" + strings.Join(rows, "\nUNION ALL ") + ")"
}

// RowsFor is how many rows show every value of some columns, and NULL.
func RowsFor(columns [][]string) (n int) {
	for _, values := range columns {
		n = max(n, len(values)+1)
	}
	return n
}

// MostColumns is how many are tried in one statement.
const MostColumns = 40
