package yaml11

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// spell writes a value with its Go types, in order.
func spell(v Value) string {
	var parts []string
	switch data := v.Data.(type) {
	case List:
		for _, item := range data {
			parts = append(parts, spell(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case Map:
		for _, pair := range data {
			parts = append(parts, spell(pair.Key)+":"+spell(pair.Value))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case string:
		return "'" + data + "'"
	case float64:
		return fmt.Sprint(data, "f")
	case Date:
		return "date"
	}
	return fmt.Sprint(v.Data)
}

func TestMeaning(t *testing.T) {
	for text, want := range map[string]string{
		"[yes, No, ON, off, y, n, yEs, 'no']":       "[true false true false 'y' 'n' 'yEs' 'no']",
		"[010, 08, 0o10, 0x1F, 0b11, 1_000, -1:30]": "[8 '08' '0o10' 31 3 1000 -90]",
		"[1e-3, 1.0e-3, 1.0e3, .5, -.5, 5., -.inf]": "['1e-3' 0.001f '1.0e3' 0.5f '-.5' 5f -Inff]",
		"[18446744073709551615, 0_, 1:30.5]":        "[18446744073709551615 0 90.5f]",
		"[2031-01-05, 2031-1-5, ~, Null, nULL]":     "[date '2031-1-5' <nil> <nil> 'nULL']",
		"[!!str 5, !!int '5', !!float 1e-3]":        "['5' 5 0.001f]",
		"{NO: a, 1: b, '1': c}":                     "{false:'a' 1:'b' '1':'c'}",
		"{a: 1, b: 2, a: 3}":                        "{'a':3 'b':2}",
		"[&x {a: 1, b: 2}, {b: 3, <<: *x}]":         "[{'a':1 'b':2} {'a':1 'b':3}]",
		"{<<: [{a: 1}, {b: 2, a: 2}], '<<': 0}":     "{'b':2 'a':1 '<<':0}",
		"\ufeffa: |\r\n  x\r\nb: no\r\n":            "{'a':'x\n' 'b':false}",
		"# nothing\n":                               "<nil>",
		"%YAML 1.1\n---\na: 1\n...\n":               "{'a':1}",
	} {
		if value, err := Parse([]byte(text)); err != nil || spell(value) != want {
			t.Errorf("%q reads as %s, %v; want %s", text, spell(value), err, want)
		}
	}
}

func TestFaultsGiveTheLineAndNoText(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for text, want := range map[string]string{
		"a: 1\nb:\n  c: 1\n  d: 2\n e: 3\nf: 4\n": "line 5: did not find expected key",
		"a: 1\nb:\n\tc: 1\n": "line 3: found character that cannot start any token; " +
			"indent with spaces",
		"a: 1\nb: 2\nc: *hunter2\nd: 1\n": "line 3: an alias names no anchor",
		"a: 1\nb: !hunter2 x\n":           "line 2: a tag is unknown",
		"a: 1\nb: caf\xe9\nc: 1\n":        "line 2: the text is not UTF-8",
		"a: &a [1, *a]":                   "line 1: an alias contains itself",
		"a: &a {<<: *a}":                  "line 1: an alias contains itself",
		"a: 1\n---\nb: 2\n":               "line 2: a second document",
		"<<: 3":                           "<< merges",
		"[a]: 3":                          "a key is a list",
		strings.Repeat("[", 200) + strings.Repeat("]", 200): "nested more than 100 deep",
		bomb: "more than 1000000 values",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q gives %v; want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &a {b: 0x_1}\nc: {<<: *a}", "[1:30, 0b1, 1.e+5]", "a: [\n", "? !!int x", "---"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Parse(data); err != nil {
			if _, ok := errors.AsType[*Error](err); !ok {
				t.Errorf("%T is not an *Error", err)
			}
		}
	})
}
