package contract

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
)

// A spelling is one name of a portable type, which may be that of some warehouses only.
type spelling struct {
	name   string
	family family
	only   []Warehouse
}

// spellings has the canonical names first, so that they win a tie in a hint.
var spellings = []spelling{
	{"bool", boolean, nil}, {"smallint", smallint, nil}, {"int", integer, nil}, {"decimal", decimal, nil},
	{"float", float, nil}, {"text", text, nil}, {"varchar", varchar, nil}, {"date", date, nil}, {"time", clock, nil},
	{"uuid", uuid, nil}, {"timestamp_tz", zonedStamp, nil}, {"timestamp_ntz", naiveStamp, nil},
	{"json", document, nil}, {"binary", binary, nil},

	{"boolean", boolean, nil}, {"integer", integer, nil}, {"bigint", integer, nil}, {"numeric", decimal, nil},
	{"double", float, nil}, {"double precision", float, nil}, {"string", text, nil},
	{"character varying", varchar, nil},
	{"timestamp with time zone", zonedStamp, nil}, {"timestamp without time zone", naiveStamp, nil},
	{"datetime", naiveStamp, nil}, {"varbinary", binary, nil},

	{"int2", smallint, []Warehouse{Postgres}},
	{"int16", smallint, []Warehouse{ClickHouse}},
	{"int4", integer, []Warehouse{Postgres}},
	{"int8", integer, []Warehouse{Postgres}},
	{"int64", integer, []Warehouse{BigQuery}},
	{"int32", integer, []Warehouse{ClickHouse}},
	{"number", decimal, []Warehouse{Snowflake}},
	{"float8", float, []Warehouse{Postgres}},
	{"float64", float, []Warehouse{BigQuery}},
	{"timestamptz", zonedStamp, []Warehouse{Postgres, DuckDB}},
	{"jsonb", document, []Warehouse{Postgres}},
	{"object", document, []Warehouse{Snowflake}},
	{"array", document, []Warehouse{Snowflake}},
	{"variant", document, []Warehouse{Snowflake, Databricks}},
	{"bytea", binary, []Warehouse{Postgres}},
	{"blob", binary, []Warehouse{DuckDB}},
	{"bytes", binary, []Warehouse{BigQuery}},
}

// advice is what to say of a familiar name that has no portable meaning.
type advice string

func (a advice) Error() string { return string(a) }

func adviceOn(name string) advice {
	switch name {
	case "timestamp":
		return `means different things in different warehouses; ` +
			`use "timestamp_tz" (with a time zone) or "timestamp_ntz" (without)`
	case "timestamp_ltz":
		return `follows the session's time zone, which few warehouses can do; use "timestamp_tz"`
	case "real":
		return `has a different width in different warehouses; use "float"`
	case "tinyint":
		return `is not in every warehouse; use "smallint"`
	case "char", "character":
		return `is padded differently in different warehouses; use "varchar(n)" or "text"`
	}
	return ""
}

// unknownName is a word that names no type.
type unknownName string

func (n unknownName) Error() string {
	var names []string
	for _, s := range spellings {
		if s.only == nil {
			names = append(names, s.name)
		}
	}
	nearest := model.Nearest(string(n), append(names, string(array), string(passthrough)))
	if nearest == string(decimal) {
		nearest += "(p,s)"
	}
	return `did you mean "` + nearest + `"?`
}

// parseType reads a declared type of a table that loads into w.
func parseType(written string, w Warehouse) (portable, error) {
	t, only, err := readType(written)
	_, unknown := errors.AsType[unknownName](err)
	_, advised := errors.AsType[advice](err)
	switch {
	case unknown:
		return t, fmt.Errorf(`unknown column type "%s"; %w`, written, err)
	case advised:
		return t, fmt.Errorf(`"%s" %w`, written, err)
	case err != nil:
		return t, fmt.Errorf(`column type "%s" is malformed: %w`, written, err)
	case only != nil && !slices.Contains(only, w):
		return t, fmt.Errorf(`"%s" is a %s type, but this table also loads into %s; use the portable name "%s"`,
			written, only[0], w, t)
	}
	return t, nil
}

// readType also returns the warehouses to which the spelling is limited, if it is.
func readType(written string) (t portable, only []Warehouse, err error) {
	name, args, ok := splitType(written)
	switch {
	case !ok:
		return t, nil, errors.New("its brackets do not pair up")
	case name == string(passthrough):
		t, err = readNative(args)
		return t, nil, err
	case name == string(array) && args != nil:
		return readArray(*args)
	case name == "string" && args != nil:
		t, err = sized(varchar, args)
		return t, []Warehouse{BigQuery}, err
	case name == "number" && args == nil:
		return portable{family: decimal, size: maxDecimalDigits}, []Warehouse{Snowflake}, nil
	case adviceOn(name) != "":
		return t, nil, adviceOn(name)
	}
	at := slices.IndexFunc(spellings, func(s spelling) bool { return s.name == name })
	if at < 0 {
		return t, nil, unknownName(name)
	}
	t, err = sized(spellings[at].family, args)
	return t, spellings[at].only, err
}

// splitType parts a type into its lower-cased name and what stands in its
// brackets, if it has any. Only a time zone's words may follow those.
func splitType(written string) (name string, args *string, ok bool) {
	words := func(s string) string { return lowerASCII(strings.Join(strings.Fields(s), " ")) }
	open, shut := strings.IndexByte(written, '('), strings.LastIndexByte(written, ')')
	if open < 0 || shut < open {
		return words(written), nil, open < 0 && shut < 0
	}
	after := words(written[shut+1:])
	inside := strings.TrimSpace(written[open+1 : shut])
	return words(written[:open] + " " + after), &inside, after == "" || strings.HasSuffix(after, " time zone")
}

func readNative(args *string) (portable, error) {
	if args != nil && len(*args) > 2 {
		quoted := *args
		if quote := quoted[0]; (quote == '"' || quote == '\'') && quoted[len(quoted)-1] == quote {
			return nativeType(quoted[1 : len(quoted)-1]), nil
		}
	}
	return portable{}, errors.New(`needs the warehouse's type in quotes, for example native("HUGEINT")`)
}

func readArray(inside string) (portable, []Warehouse, error) {
	const badElement = advice("has an element that not every warehouse can hold in an array; " +
		"use bool, smallint, int, " +
		"decimal(p,s), float, text, date, uuid, timestamp_tz or timestamp_ntz, or declare the column json")
	if name, _, _ := splitType(inside); name == string(array) {
		return portable{}, nil, badElement
	}
	element, only, err := readType(inside)
	if err != nil {
		return element, nil, err
	}
	t, ok := arrayOf(element)
	if !ok {
		return t, nil, badElement
	}
	return t, only, nil
}

// sized applies the numbers in a type's brackets to its family.
func sized(f family, args *string) (portable, error) {
	t := portable{family: f}
	if f == varchar && (args == nil || lowerASCII(*args) == "max") {
		return portable{family: text}, nil
	}
	if args == nil && f != decimal {
		return t, nil
	}
	n := numbersIn(args)
	switch f {
	case decimal:
		if len(n) != 1 && len(n) != 2 {
			return t, errors.New("needs a precision and scale, for example decimal(18,2)")
		}
		t, ok := decimalType(n[0], append(n, 0)[1])
		if !ok {
			return t, fmt.Errorf("the precision is 1 to %d, and the scale 0 to the precision", maxDecimalDigits)
		}
		return t, nil
	case varchar, binary:
		if len(n) != 1 || n[0] < 1 {
			return t, errors.New("the length is a whole number above 0")
		}
		if f == varchar {
			t.size = n[0]
		}
		return t, nil
	case clock, zonedStamp, naiveStamp:
		if len(n) != 1 || n[0] > 9 {
			return t, errors.New("the precision is 0 to 9")
		}
		return t, nil
	}
	return t, fmt.Errorf("%s takes nothing in brackets", f)
}

// numbersIn reads whole numbers between commas. It returns none if any is something else.
func numbersIn(args *string) []int {
	if args == nil {
		return nil
	}
	var numbers []int
	for arg := range strings.SplitSeq(*args, ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(arg), 10, 31)
		if err != nil {
			return nil
		}
		numbers = append(numbers, int(n))
	}
	return numbers
}
