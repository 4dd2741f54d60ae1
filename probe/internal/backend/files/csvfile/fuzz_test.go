package csvfile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\"\"\n\"\r\n,\n", "t\n\na;b\n1,5;007\n", "\xff\xfea\x00", "a\r2031-01-05\r\"", "a\n-.5e+3\n+inf\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		opts := Options{
			Dialect:    Dialect{Separator: ',', EOL: '\n', Quote: '"'},
			Limit:      math.MaxInt64,
			SampleRows: 1,
			Point:      Dot,
			ParseDates: true,
		}
		opts.Guess.Separator = true
		opts.Guess.Title = true
		opts.Guess.Point = true
		opts.Guess.EOL = true
		if len(content)%2 == 1 {
			opts.Escape = '\\'
		}
		file := File{Name: "a.csv", Open: func() (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(content)), nil
		}}
		table, err := Sample(t.Context(), []File{file}, opts)
		if err == nil {
			err = table.Scan(t.Context(), "", func(int64) {})
		}
		if err != nil && !strings.HasPrefix(err.Error(), "a.csv: ") {
			t.Errorf("%q names no file", err)
		} else if err == nil && table.Counts[0] > int64(len(content)) {
			t.Errorf("%d rows came from %d bytes", table.Counts[0], len(content))
		}
	})
}

func TestSplitsWhatTheStandardLibraryWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.StringOfN(rapid.RuneFrom([]rune("ab,\"\n é-\u00ac")), 0, 12, -1)
		want := rapid.SliceOfN(rapid.SliceOfN(field, 2, 6), 1, 5).Draw(t, "rows")
		var written bytes.Buffer
		if err := csv.NewWriter(&written).WriteAll(want); err != nil {
			t.Fatal(err)
		}
		var got [][]string
		for d, rest := (Dialect{Separator: ',', EOL: '\n', Quote: '"'}),
			(block{text: written.Bytes()}); len(rest.text) > 0; {
			record, _, _ := d.next(&rest)
			fields, err := d.split(nil, record)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, nil)
			for _, field := range fields {
				got[len(got)-1] = append(got[len(got)-1], string(field))
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestSmallFloatsRoundAsTheStandardLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// the first three are ties
	cells := []string{"9007199254740993.0", "4503599627370496.5", "4503599627370497.5", "-0.0", "1."}
	for range 300_000 {
		digits := strconv.FormatUint(random.Uint64N(1e17)>>random.IntN(8), 10)
		point := 1 + random.IntN(len(digits))
		cells = append(cells, digits[:point]+"."+digits[point:])
	}
	for _, cell := range cells {
		want, _ := strconv.ParseFloat(cell, 64)
		got, _, _, ok := smallFloat([]byte(cell))
		if math.Float64bits(got) != math.Float64bits(want) ||
			ok && parseNumber([]byte(cell), Dot).traits&inexact != 0 || !ok && len(cell) <= floatDigits {
			t.Fatalf("%s is %v, %t; want %v", cell, got, ok, want)
		}
	}
}

func TestAPrintedFloatIsAFloatAndItsNeighbourIsNot(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	isFloat := func(cell string) bool { return parseNumber([]byte(cell), Dot).traits&inexact == 0 }
	for range 20_000 {
		value := math.Ldexp(1+random.Float64(), random.IntN(60)-20)
		for _, cell := range []string{
			strconv.FormatFloat(value, 'f', -1, 64), strconv.FormatFloat(value, 'g', 17, 64),
			strconv.FormatFloat(value, 'e', 15, 64),
		} {
			if !isFloat(cell) {
				t.Fatalf("%s is taken for more than a float", cell)
			}
		}
		cents := 1e15 + 10*random.Uint64N(9e15) + 1 + random.Uint64N(8) // neither it nor the next ends in 0
		a := fmt.Sprintf("%d.%02d", cents/100, cents%100)
		b := fmt.Sprintf("%d.%02d", cents/100, cents%100+1)
		if isFloat(a) && isFloat(b) && parseNumber([]byte(a), Dot).value == parseNumber([]byte(b), Dot).value {
			t.Fatalf("%s and %s are one float", a, b)
		}
	}
}

func TestNumbersFollowTheGrammar(t *testing.T) {
	integers := regexp.MustCompile(`^-?\d+$`)
	floats := regexp.MustCompile(`^[-+]?(\d*\.\d+([eE][-+]?\d+)?|\d+[eE][-+]?\d+|\d+\.|inf|NaN)$`)
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{"0", "1", "-", "+", ".", "e", "E", " ", "inf", "NaN", "nan", "_", "x"})
		cell := strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "cell"), "")
		var column columnParser
		column.sample([]byte(cell), Dot)
		if (column.kind == integer) != integers.MatchString(cell) ||
			(column.kind == float) != floats.MatchString(cell) {
			t.Fatalf("%q is of kind %d", cell, column.kind)
		}
	})
}
