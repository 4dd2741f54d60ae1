package files_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"driftline/model"
)

// pastSample is enough rows that what follows is no part of the sample.
func pastSample(row string) string { return strings.Repeat(row+"\n", 100) }

func TestCSV(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("id\tcity\r\n1\tTromsø\r\n")
	const clean = "id int64, fee float64 | 1, 1.5 | 2, 2.25"
	for name, c := range map[string]readCase{
		"types": {text: "a,b,c,d,e,f,g,h\n1,1.,TRUE,+5, 5,nan,99999999999999999999,\n2,-inf,false,5,5,1,1,\n",
			want: "a int64, b float64, c boolean, d string, e string, f string, g int128, h string | 1, 1.0, true, " +
				"+5,  5, nan, 99999999999999999999, ∅ | 2, -inf, false, 5, 5, 1, 1, ∅"},
		"empty and quoted": {
			text: "id,v\n1,\n2,\"\"\n3,NULL\n4,\"a\"\"b,\r\nc\"\n5,say \"hi\"\n6",
			want: "id int64, v string | 1, ∅ | 2,  | 3, NULL | 4, a\"b,\r\nc | 5, say \"hi\" | 6, ∅",
		},
		"all quoted": {
			text: "a,b\n\"1\",\"\"\n\"2\",\"3\"\n",
			want: "a int64, b string | 1,  | 2, 3",
			note: "null_values",
		},
		"repeated header": {
			text: "id,fee,fee\n1,5,6\n",
			want: "id int64, fee int64, fee_duplicated_0 int64 | 1, 5, 6",
		},
		"long decimal": {
			text: "a,b\n1,70000000000000000.01\n2,1\n",
			want: "a int64, b decimal(38, 2) | 1, 70000000000000000.01 | 2, 1.00",
		},
		"integer by a float": {text: "a\n0.5\n9007199254740993\n", want: "a decimal(38, 1) | 0.5 | 9007199254740993.0"},
		"rounded, and said": {
			text:   "a\n1e-5\n0.1234567890123456789\n",
			want:   "a float64 | 1e-05 | 0.12345678901234568",
			losses: "a 1",
		},
		"beyond any number": {
			text: "a,b\n1e400," + strings.Repeat("9", 40) + "\n",
			want: "a string, b string | 1e400, " + strings.Repeat("9", 40),
		},

		"late float": {text: "a\n" + pastSample("3") + "3.4", want: "a float64 | 3.0 | 3.4"},
		"late text":  {text: "a\n" + pastSample("3.50") + "soon", want: "a string | 3.50 | soon"},
		"late decimal": {
			text: "a\n" + pastSample("900719925474099301") + "0.5",
			want: "a decimal(38, 1) | 0.5 | 900719925474099301.0",
		},
		"late spelling": {
			text: "a,b,c\n" + pastSample("3,0.5,true") + "+4,nan,\"\"",
			want: "a int64, b float64, c boolean | 3, 0.5, true | 4, nan, ∅",
		},
		"late and ignored": {
			text:    "a\n" + pastSample("3") + "3.4",
			options: options{"ignore_errors": true},
			want:    "a int64 | 3 | ∅",
			losses:  "a 1",
		},

		"blank rows":    {text: "\n\nid,fee\n\n1,1.5\n,\n  \r\n2,2.25\n\n", want: clean},
		"old Mac ends":  {text: "id,fee\r1,1.5\r2,2.25\r", want: clean},
		"semicolons":    {text: "\ufeffid;fee\r\n1;1,5\r\n2;2,25\r\n;\r\n", want: clean, note: "decimal point"},
		"title":         {text: "Fees, \"March\n\nid|fee\n1|1.5\n2|2.25\n", key: "id", want: clean, note: "line 3"},
		"title, no key": {text: "Fees,\nid,fee\n1,1.5\n2,2.25\n", want: clean, note: "line 2"},
		"no tabs after all": {
			text:    "id,fee\n1,1.5\n2,2.25\n",
			options: options{"separator": "\t"},
			key:     "id",
			want:    clean,
		},
		"one column": {text: "tags\na;b\nc;d\n", want: "tags string | a;b | c;d"},
		"grouped":    {text: "id;n\n1;1,234\n", want: "id int64, n string | 1, 1,234", note: "decimal_comma"},
		"both points": {
			text: "fee;n\n1,5;1.500\n",
			want: "fee float64, n float64 | 1.5, 1.5",
			note: "if it groups thousands",
		},
		"UTF-16": {text: utf16, want: "id int64, city string | 1, Tromsø"},
		"windows-1252": {
			text:    "id;city\n1;\x80\xf8\n",
			options: options{"encoding": "windows-1252"},
			want:    "id int64, city string | 1, €ø",
		},
		"lossy": {
			text:    "v\na\xff\n",
			options: options{"encoding": "utf8-lossy"},
			want:    "v string | a\ufffd",
			losses:  "v 1",
		},

		"layout options": {
			text: "x\"\ntitle\nid;fee\n0;0\n//\"\n1;1,5\n2;'2,25'\n3;x;y\n",
			want: clean,
			options: options{
				"skip_lines": int64(1), "skip_rows": int64(1), "skip_rows_after_header": int64(1),
				"comment_prefix": "//",
				"separator":      ";", "quote_char": "'", "decimal_comma": true, "n_rows": int64(2)},
		},
		"no header": {
			text:    "1,5\" nail,x|2",
			options: options{"has_header": false, "quote_char": nil, "eol_char": "|", "new_columns": []any{"id"}},
			want:    "id int64, column_1 string, column_2 string | 1, 5\" nail, x | 2, ∅, ∅",
		},
		"nulls by name": {
			text:    "a,b\n-,-\n1,\n",
			options: options{"null_values": options{"a": "-"}, "empty_string_is_null": false},
			want:    "a int64, b string | 1,  | ∅, -",
		},
		"all text": {
			text:    "a\n01,cut\n",
			options: options{"infer_schema": false, "truncate_ragged_lines": true},
			want:    "a string | 01",
			losses:  " 1",
		},
		"row index": {
			text:    "a\nx\n\ny\n",
			options: options{"row_index_name": "n", "row_index_offset": int64(5)},
			want:    "n uint32, a string | 5, x | 6, y",
		},
		"dates": {
			text:    "a,b,c,d\n05/01/2031,2031-01-05T10:00:00+02:00,2031-01-05 10:00:00.000000001,00:00:01\n",
			options: options{"try_parse_dates": true},
			note:    "day first",
			want: "a date, b timestamp('UTC', 6), c timestamp(9), d time(9) | 2031-01-05, 2031-01-05 08:00:00, " +
				"2031-01-05 10:00:00.000000001, 1000000000",
		},

		"empty file":     {text: "", err: "empty"},
		"long line":      {text: "a,b\n\"x\ny\",1\n" + pastSample("1,2") + "1,2,3\n", err: "line 104 has 3 fields"},
		"all lines long": {text: "a,b\n1,2,3\n4,5,6\n", err: "line 2 has 3 fields"},
		"too wide":       {text: strings.Repeat("a,", 100_000), err: "line 1: it has more than 100,000 fields"},
		"too wide, quoted": {
			text: "a,b\n" + strings.Repeat(`"a",`, 100_000),
			err:  "line 2: it has more than 100,000 fields",
		},
		"too long": {
			text: "a\n" + strings.Repeat("x", 64<<20) + "\n",
			err:  "line 2 has a quote that is never closed, or is longer than 64 MiB",
		},
		"open quote":     {text: "a,b\n1,2\n3,\"x\n4,y\n", err: "line 3: field 2 opens a quote"},
		"stray quote":    {text: "a,b\n1,5\" nail\n2,6\" nail\n", err: "line 2: field 2 has a stray quote"},
		"after a quote":  {text: "a,b\n1,\"x\"y\n", err: "after its closing quote"},
		"wrong encoding": {text: "a,b\n1,x\n2,Troms\xf8\n", err: "line 3 is not UTF-8; set the option encoding"},
		"not text":       {text: "a\x00,\x00b\x00\n\x00", err: "utf-16le"},
		"unknown option": {text: "a\n", options: options{"separater": ";"}, err: "did you mean separator?"},
		"bad option":     {text: "a\n", options: options{"separator": `\t`}, err: "one ASCII character"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatCSV) })
	}
}

func TestCSVKeepsTheDigitsAsWritten(t *testing.T) {
	source := sourceOf(model.FormatCSV,
		write(t, filepath.Join(t.TempDir(), "a.csv"), "a,b\n"+pastSample("1,1")+"0042,42\n"), nil)
	engine, relation, err := attach(t, source, "")
	must(t, err)
	a, b := relation.Columns[0], relation.Columns[1]
	got := query(t, engine,
		"SELECT DISTINCT concat_ws(' ', "+a.SQL+", "+a.DigitsSQL+", "+b.DigitsSQL+") FROM "+relation.From+" ORDER BY 1")
	if !a.LeadingZeros || b.LeadingZeros || !slices.Equal(got, []string{"1 1 1", "42 0042 42"}) {
		t.Errorf("got %q, with leading zeros %t and %t", got, a.LeadingZeros, b.LeadingZeros)
	}
	checkRecorded(t, source, "a string, b int64")
}

func TestCSVKeepsTextOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("size,note\n")
	for _, longest := range []int{1, 2, 130, 300, 1, 40_000, 2} {
		for range 129 {
			if size := random.IntN(longest + 1); size < longest {
				fmt.Fprintf(&text, "%d,\"%s\"\n", size, strings.Repeat("é", size))
			} else {
				text.WriteString("-1,\n")
			}
		}
	}
	engine, relation, err := attach(t,
		sourceOf(model.FormatCSV, write(t, filepath.Join(t.TempDir(), "a.csv"), text.String()), nil), "")
	must(t, err)
	got := query(t, engine, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s IS NOT DISTINCT FROM repeat('é', "+
		"nullif(%s, -1))", relation.From, relation.Columns[1].SQL, relation.Columns[0].SQL))
	if got[0] != strconv.Itoa(7*129) {
		t.Errorf("%s rows are whole", got[0])
	}
}

// The file spans several blocks, which end inside quoted line breaks and are parsed at once.
func TestLargeCSVKeepsItsOrderAndLineNumbers(t *testing.T) {
	const rows = 200_000
	var text strings.Builder
	text.WriteString("id,note\n")
	for i := range rows {
		text.WriteString(strconv.Itoa(i) + ",\"" + strings.Repeat("line\n", 20) + "\"\n")
	}
	path := write(t, filepath.Join(t.TempDir(), "a.csv"), text.String()+"0.5,last\n")
	engine, relation, err := attach(t, sourceOf(model.FormatCSV, path, options{"row_index_name": "n"}), "")
	must(t, err)
	c := relation.Columns
	got := query(t, engine, fmt.Sprintf("SELECT count(*) FROM %s WHERE %s = %s AND length(%s) = 100",
		relation.From, c[0].SQL, c[1].SQL, c[2].SQL))
	if got[0] != strconv.Itoa(rows) || relation.Rows != rows+1 {
		t.Errorf("%s of %d rows are whole and in place", got[0], relation.Rows)
	}
	readCase{text: text.String() + "1,2,3\n", err: fmt.Sprintf("line %d has 3", rows*21+2)}.check(t, model.FormatCSV)
}
