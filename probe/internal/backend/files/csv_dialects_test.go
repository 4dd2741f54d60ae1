package files_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
)

func TestCSVEscapes(t *testing.T) {
	const backslash = `\`
	for name, c := range map[string]readCase{
		"INTO OUTFILE, enclosed": {
			text:    "\"id\",\"s\",\"n\"\n\"1\",\"two\\\nlines\",\\N\n\"2\",\"c\\\\\",\"3\"\n\"3\",\"a \\\", b\",\"4\"\n",
			options: options{"escape_char": backslash},
			want:    "id int64, s string, n int64 | 1, two\nlines, ∅ | 2, c\\, 3 | 3, a \", b, 4",
		},
		"INTO OUTFILE, plain": {
			text: "id\ts\n1\ta\\\tb\\\nc\n2\t\\N\n3\t\n4\t\\\\N\n5\t5\" nail\n",
			options: options{
				"escape_char": backslash, "separator": "\t", "quote_char": nil, "empty_string_is_null": false,
				"null_values": `\N`,
			},
			want: "id int64, s string | 1, a\tb\nc | 2, ∅ | 3,  | 4, \\N | 5, 5\" nail",
		},
		"COPY as text": {
			text:    "s\na\\tb\\nc\\\\n\n",
			options: options{"escape_char": backslash, "quote_char": nil},
			want:    "s string | a\tb\nc\\n",
		},
		"Spark": {
			text:    "a,b\n" + `\\host\new\,"say \"hi\", \\"` + "\n",
			options: options{"escape_char": backslash, "escape_unquoted": false},
			want:    `a string, b string | \\host\new\, say "hi", \`,
		},
		"an escape that means nothing": {
			text:    "a\n" + `C:\new`,
			options: options{"escape_char": backslash},
			want:    `a string | C:\new`,
		},
		"line numbers":  {text: "a\nx\\\ny\n1,2\n", options: options{"escape_char": backslash}, err: "line 4 has 2"},
		"not set":       {text: "a,b\n" + `1,"say \"hi\""`, err: "escape_char"},
		"the separator": {text: "a\n", options: options{"escape_char": ","}, err: "different from separator"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatCSV) })
	}
}

func TestCSVEncodings(t *testing.T) {
	for encoding, c := range map[string]readCase{
		"windows-1250": {text: "v\nPlze\xf2\n", want: "v string | Plzeň"},
		"CP1251":       {text: "v\n\xc4\xe0\n", want: "v string | Да"},
		"shift_jis":    {text: "v\n\x95\x5c\n\x82\n", want: "v string | 表 | \ufffd", losses: "v 1"},
		"latin1":       {text: "v\n\x80\n", want: "v string | \u0080"},
		"windows-1252": {text: "v\x81\n\x81\n\x8d\n", want: "v\ufffd string | \ufffd", losses: "v\ufffd 2,  1"},
		"utf-8":        {text: "v\n\ufffd\n", want: "v string | \ufffd"},
		"utf8":         {text: "\xff\xfev\x00\n\x00\x00\xd8\n\x00", want: "v string | \ufffd", losses: "v 1"},
		"iso-2022-kr":  {text: "v\n", err: "IANA name"},
	} {
		c.options = options{"encoding": encoding}
		t.Run(encoding, func(t *testing.T) { c.check(t, model.FormatCSV) })
	}
}

func TestCSVWithASpaceAfterEachSeparator(t *testing.T) {
	const padded = "id, name, fee\n1, \"a, b\", 1.5\n2,  c,\n"
	for name, c := range map[string]readCase{
		"every row": {
			text: padded, loose: true, key: "name", note: "space after",
			want: "id int64, name string, fee float64 | 1, a, b, 1.5 | 2,  c, ∅",
		},
		"not the last": {
			text: "id, v\n" + pastSample("1, a") + "2,b\n", loose: true,
			want: "id int64,  v string | 1,  a | 2, b",
		},
		"not before a quote": {
			text: "id, v\n1,\"a, b\"\n2, c\n", loose: true, note: "space after",
			want: "id int64, v string | 1, a, b | 2, c",
		},
		"quoted names":   {text: "\"id\",\"v\"\n1, a\n", loose: true, want: "id int64, v string | 1,  a"},
		"not the header": {text: "id,v\n1, a\n", loose: true, want: "id int64, v string | 1,  a"},
		"not asked for":  {text: "id, v\n1, a\n", want: "id int64,  v string | 1,  a"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatCSV) })
	}
}

var advisedOption = regexp.MustCompile(`set the option (\w+) to (\d+|"[^"]*")`)

// Each file has a line that is no row. Its note must name it, and the option that it advises must leave it out.
func TestTheAdviceOnAStrayLineWorks(t *testing.T) {
	for text, note := range map[string]string{
		"id,qty\n1,2\n2,3\nTotal,5\n":             `line 4, "Total"`,
		"id,qty\n1,2\n2,3\n,Grand total:\n":       `line 4, "Grand total:"`,
		"id,qty\n--,---\n1,2\n2,3\n":              `line 2, "--"`,
		"id,qty\n1,2\n2,3\n\n(2 rows affected)\n": `line 5, "(2 rows affected)"`,
		"id,qty\nnumber,kg\n1,2\n2,3\n":           "second row",
	} {
		source := sourceOf(model.FormatCSV, write(t, t.TempDir()+"/a.csv", text), nil)
		_, relation, err := attach(t, source, "id")
		must(t, err)
		if len(relation.Notes) != 1 || !strings.Contains(relation.Notes[0], note) {
			t.Errorf("%q has the notes %q, want %s", text, relation.Notes, note)
			continue
		}
		advice := advisedOption.FindStringSubmatch(relation.Notes[0])
		source.Options = options{advice[1]: int64(1)}
		if value, err := strconv.Unquote(advice[2]); err == nil {
			source.Options[advice[1]] = value
		}
		readCase{want: "id int64, qty int64 | 1, 2 | 2, 3"}.checkSource(t, source)
	}
}

func TestCSVSaysWhatItLeftOut(t *testing.T) {
	for name, c := range map[string]readCase{
		"n_rows": {text: "a\n1\n2\n", options: options{"n_rows": int64(1)}, want: "a int64 | 1", note: "n_rows"},
		"picoseconds": {
			text:    "a\n2031-01-05 10:00:00.0000000001\n",
			options: options{"try_parse_dates": true},
			want:    "a string | 2031-01-05 10:00:00.0000000001",
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatCSV) })
	}
}
