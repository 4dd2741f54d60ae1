package files_test

import (
	"strings"
	"testing"

	"driftline/model"
)

func TestJSON(t *testing.T) {
	for name, c := range map[string]readCase{
		"types": {
			text: `[{"i":1,"f":1,"w":18446744073709551615,"d":0.5,"n":null}, {"i":2,"f":2.5,"d":9007199254740993,"b":true}]`,
			want: "i int64, f float64, w int128, d decimal(38, 1), n null, b boolean | 1, 1.0, " +
				"18446744073709551615, 0.5, ∅, ∅ | 2, 2.5, ∅, 9007199254740993.0, ∅, true",
		},
		"mixed": {
			text:   `{"a":1.50} {"a":"x\u00e9"} {"a":true} {"a":[1,{"b":2}]}`,
			want:   `a string | 1.5 | [1, {"b": 2}] | true | xé`,
			losses: "a 3",
		},
		"nested": {text: `{"a":{"x":[1,null]},"e":[]}` + "\n" + `{"a":{"y":"z","x":[0.5]},"e":[]}`,
			want: "a struct<x: array<float64>, y: string>, e array<null> | {'f0': [0.5], 'f1': z}, [] | {'f0': " +
				"[1.0, NULL], 'f1': NULL}, []"},
		"rounded, and said": {
			text:   `{"a":[1e-5,0.1234567890123456789]}`,
			want:   "a array<float64> | [1e-05, 0.12345678901234568]",
			losses: "a 1",
		},
		"repeated key": {text: `{"a":1,"a":2}`, want: "a int64, a_duplicated_0 int64 | 1, 2"},
		"late field": {
			text: pastSample(`{"a":3}`) + `{"a":3.4,"b":1}`,
			want: "a float64, b int64 | 3.0, ∅ | 3.4, 1",
		},
		"late and ignored": {
			text:    pastSample(`{"a":3}`) + `{"a":3.4} {"a":"x"}`,
			options: options{"ignore_errors": true},
			want:    "a int64 | 3 | ∅",
			losses:  "a 2",
		},
		"first rows": {
			text:    "{\"a\":1}\n{\"a\":\"x\"}\noops",
			options: options{"n_rows": int64(1)},
			want:    "a int64 | 1",
		},
		"byte order mark": {text: "\ufeff{\"a\":1}\r\n\r\n", want: "a int64 | 1"},
		"no rows":         {text: "[]", want: "-"},

		"cut short":      {text: "[{\"a\":1},\n{\"a\":2}", err: "line 2: the JSON is cut short"},
		"cut in a row":   {text: "{\"a\":1}\n{\"a\":", err: "line 2: the JSON is cut short"},
		"not JSON":       {text: "{\"a\":1}\n{\"a\":NaN}\n", err: "line 2: not valid JSON"},
		"no object":      {text: "[{\"a\":1},\n2]", err: "line 2: a row must be an object"},
		"wrong encoding": {text: "{\"a\":\"\xf8\"}", err: "UTF-8"},
		"too deep":       {text: `{"a":` + strings.Repeat("[", 100), err: "nested more than 64"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, model.FormatNDJSON) })
	}
}
