// Package rowtest draws random comparisons for tests, and works out their
// results one row at a time, with none of the engine's code.
package rowtest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
)

// A Table holds each value as text that SQL can cast to its column's type, or nil for NULL.
// A timestamp is its UTC clock.
type Table struct {
	Schema model.Schema
	Rows   [][]*string
}

// A Case is two tables and how to compare them.
type Case struct {
	Source, Target Table
	Settings       compare.Settings
}

// Seeds is how many cases a test draws: quick, unless DRIFTLINE_TEST_SEEDS asks for more.
func Seeds(quick uint64) uint64 {
	if many, err := strconv.ParseUint(os.Getenv("DRIFTLINE_TEST_SEEDS"), 10, 64); err == nil {
		return many
	}
	return quick
}

// A theme is values that lie close together, and the types that can hold some of them.
type theme struct{ types, values []string }

var themes = []theme{
	{
		[]string{
			"int64", "int64", "int32", "uint64", "int128", "float64", "float64", "float32", "decimal(9, 2)",
			"decimal(38, 10)", "decimal(38, 0)", "decimal", "string", "boolean",
		},
		[]string{
			"0", "-0.0", "1", "1.01", "1.004", "1.0100001", "2", "2.5", "-1", "-12", "-999", "-0.31", "0.1", "0.00001",
			"0.000001", "100", "129", "128.99",
			"9007199254740992", "9007199254740993", "70000000000000000.01", "70000000000000000.02",
			"9223372036854775807", "-9223372036854775808",
			"18446744073709551615", "99999999999999999999999999999999999999", "-99999999999999999999999999999999999999",
			"NaN", "Infinity", "-Infinity", "1e308", "-1e308",
			" 1", "+1", "010", "1e1", "0x10", "1_0", "true", "FALSE", "",
		},
	},
	{
		[]string{
			"date", "timestamp(3)", "timestamp(6)", "timestamp(6)", "timestamp(9)", "timestamp('UTC', 6)", "string",
			"string",
		},
		[]string{
			"5 Jan 2031", "2031-01-05", "2031-01-05T00:00:00", "2031-01-05 08:15:00.25", "2031-01-05T08:15:00.25",
			"2031-01-05T09:15:00.25+01", "2031-01-05T09:15:00.25", "2031-01-05T08:15:00.250001",
			"2031-01-05T08:15:00.250001999", "2031-01-06",
			"1969-12-31T23:59:59.999999999", "1969-12-31T23:59:59.5", "1969-12-31", "1700-03-01", "05/01/2031",
			"2031-01-05", "5/1/2031", "13/01/2031", "2031-01-13", "01/13/2031", "30/02/2031",
			"2031-01-05 ", "soon", "later",
		},
	},
	{
		[]string{"string"},
		[]string{
			"", " ", "ant", "ANT", " ant\t", "\u00a0ant\u3000", "\u200bant", "ant ", "tan", "M", "Male", "NULL", "N/A",
			"café", "cafe", "CAFÉ", "ΟΔΟΣ", "οδος", "İ", "i", "ß", "ss",
			"a-1", "a-٣", "A  12 b", "12-a", "-7", "007", "it's", `a\b`, "a\nb", "'; DROP TABLE t; --", "🙂",
			strings.Repeat("x", 300), strings.Repeat("x", 299) + "y",
		},
	},
	{
		[]string{"array<int64>", "array<int64>", "array<int32>", "array<float64>", "array<float64>", "string"},
		[]string{"[]", "[1]", "[1.5]", "[1,2]", "{1,2}", "[2,1]", "[NULL]", "[1,NULL]", "[NaN]", "[0]", "[-0.0]"},
	},
	{
		[]string{"json", "json", "string"},
		[]string{
			`{"a":1,"b":[2,"x"]}`, `{ "b": [2.0, "\u0078"], "a": 1e0 }`, `{"a":1,"b":["x",2]}`, `{"a":"1","b":[2,"x"]}`,
			`{"a":1}`, `{"a":2,"a":1}`, `{"a":2, "a":1}`, `{"a":1.0000000000000000001}`, `{"a":null}`, `{}`, `null`,
		},
	},
	{
		[]string{"uuid", "string"},
		[]string{
			"6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60718", "6F1C2A9E-0B7D-4E55-8A3C-91D2E4F60718",
			"6f1c2a9e0b7d4e558a3c91d2e4f60718", "6f1c2a9e-0b7d-4e55-8a3c-91d2e4f60719",
			"6f1c2a9e-0b7d-4e55-8a3c-91d2e4f6071", "6G1C2A9E-0B7D-4E55-8A3C-91D2E4F60718",
		},
	},
}

type drawing struct {
	*rand.Rand
	holds func(model.Type) bool
	Case
}

func pick[T any](d *drawing, from ...T) T { return from[d.IntN(len(from))] }

func (d *drawing) oneIn(n int) bool { return d.IntN(n) == 0 }

// Draw returns the case of a seed, in only those types that a back end holds.
func Draw(seed uint64, holds func(model.Type) bool) Case {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), holds: holds}
	d.Settings = compare.DefaultSettings()
	d.Settings.StrictTypes, d.Settings.DefaultTreatNullAsEqual = d.oneIn(12), !d.oneIn(6)
	d.Settings.MatchByMeaning, d.Settings.LooseNames = d.oneIn(2), d.oneIn(4)
	rows := 1 + d.IntN(60)
	d.Source.Rows, d.Target.Rows = make([][]*string, rows), make([][]*string, rows)
	if d.oneIn(3) {
		d.addColumn("part", true)
	}
	d.addSerial()
	for i := range 1 + d.IntN(3) {
		d.addColumn(fmt.Sprint("c", i), false)
	}
	for _, table := range []*Table{&d.Source, &d.Target} {
		table.Rows = slices.DeleteFunc(table.Rows, func([]*string) bool { return d.oneIn(15) })
		if len(table.Rows) > 0 && d.oneIn(25) {
			table.Rows = append(table.Rows, pick(d, table.Rows...))
		}
		d.Shuffle(len(table.Rows), func(i, j int) { table.Rows[i], table.Rows[j] = table.Rows[j], table.Rows[i] })
	}
	return d.Case
}

func (d *drawing) addSerial() {
	d.Settings.PrimaryKeys = append(d.Settings.PrimaryKeys, "id")
	for _, table := range []*Table{&d.Source, &d.Target} {
		table.Schema = append(table.Schema, model.Column{
			Name: "id",
			Type: d.typeOf(theme{types: []string{"int32", "int64"}}),
		})
		for row := range table.Rows {
			id := new(strconv.Itoa(row))
			if d.oneIn(200) {
				id = nil
			}
			table.Rows[row] = append(table.Rows[row], id)
		}
	}
}

// typeOf gives a zero type if the back end holds none of the theme's.
func (d *drawing) typeOf(from theme) model.Type {
	for range 50 {
		if t, err := model.ParseType(pick(d, from.types...)); err == nil && d.holds(t) {
			return t
		}
	}
	return model.Type{}
}

func (d *drawing) addColumn(name string, isKey bool) {
	var from theme
	var source model.Type
	for source.Kind == "" {
		from = themes[pick(d, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5)]
		source = d.typeOf(from)
	}
	target := source
	if d.oneIn(2) {
		target = d.typeOf(from)
	}
	targetName := name
	if d.Settings.LooseNames && !isKey {
		targetName = strings.ToUpper(name)
	}
	if isKey {
		d.Settings.AnyKeys = !source.Equal(target)
		d.Settings.PrimaryKeys = append(d.Settings.PrimaryKeys, name)
	}
	d.Source.Schema = append(d.Source.Schema, model.Column{Name: name, Type: source})
	d.Target.Schema = append(d.Target.Schema, model.Column{Name: targetName, Type: target})
	if !d.oneIn(4) {
		d.Settings.Rules = append(d.Settings.Rules, d.rule(name, from, source, target))
	}
	first := d.IntN(len(from.values))
	values := slices.Concat(from.values, from.values)[first : first+pick(d, 2, 5, len(from.values))]
	for row := range d.Source.Rows {
		at := d.IntN(len(values))
		d.Source.Rows[row] = append(d.Source.Rows[row], d.held(values[at], source))
		if d.oneIn(4) {
			at = (at + pick(d, 1, 1, len(values)-1, d.IntN(len(values)))) % len(values)
		}
		d.Target.Rows[row] = append(d.Target.Rows[row], d.held(values[at], target))
	}
}

// held spells a value for a type, or gives NULL if the type cannot hold it.
func (d *drawing) held(text string, t model.Type) *string {
	if d.oneIn(20) {
		return nil
	}
	switch {
	case t.Kind == model.String, t.Kind == model.JSON:
		return &text
	case t.Kind == model.UUID:
		if uuid(text) == nil || len(text) != 36 {
			return nil
		}
		return new(strings.ToLower(text))
	case t.Kind == model.Array:
		if t.Elem.Kind.IsInteger() && strings.ContainsAny(text, ".a") || text[0] == '{' {
			return nil
		}
		return &text
	case t.Kind == model.Boolean:
		return new(strconv.FormatBool(text != "0" && text != "-0.0" && text != "FALSE"))
	case t.Kind == model.Date || t.Kind == model.Timestamp:
		return heldInstant(text, t)
	case t.Kind.IsFloat():
		number, err := strconv.ParseFloat(text, map[model.Kind]int{model.Float32: 32, model.Float64: 64}[t.Kind])
		if err != nil {
			return nil
		}
		return new(strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").
			Replace(strconv.FormatFloat(number, 'g', -1, 64)))
	}
	return heldExactly(text, t)
}

func heldInstant(text string, t model.Type) *string {
	instant, ok := parseInstant(text, time.DateOnly, "2006-01-02T15:04:05")
	if !ok {
		return nil
	}
	if t.Kind == model.Date {
		return new(instant.Format(time.DateOnly))
	}
	return new(instant.Format("2006-01-02 15:04:05." + strings.Repeat("0", t.Scale)))
}

var ranges = map[model.Kind][2]string{
	model.Int32: {"-2147483648", "2147483647"}, model.Int64: {"-9223372036854775808", "9223372036854775807"},
	model.Uint64: {"0", "18446744073709551615"}, model.Int128: {"-1e38", "1e38"},
}

func heldExactly(text string, t model.Type) *string {
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil
	}
	decimals, _ := number.FloatPrec()
	if t.Kind == model.Decimal && t.Precision == 0 {
		return new(number.FloatString(decimals))
	}
	limit := strings.Repeat("9", t.Precision-t.Scale)
	bounds, isInteger := ranges[t.Kind]
	if !isInteger {
		bounds = [2]string{"-" + limit, limit}
	}
	if decimals > t.Scale || number.Cmp(rat(bounds[0])) < 0 || number.Cmp(rat(bounds[1])) > 0 {
		return nil
	}
	return new(number.FloatString(t.Scale))
}

func rat(text string) *big.Rat {
	number, _ := new(big.Rat).SetString(text)
	return number
}
