package baseline

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = `{
  "version": 1,
  "primary_keys": ["shop","<bay>"],
  "added": [
    {"shop": 9007199254740993, "<bay>": "007"},
    {"shop": 2.50, "<bay>": null}
  ],
  "removed": [],
  "changed": [
    {"key": {"shop": true, "<bay>": "a\"\n"}, "columns": ["a","b"], "digests": {"a":"00ff"}}
  ]
}
`

func TestASavedFileReadsBackUnchanged(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String(strings.ReplaceAll(sample, "\n", "\r\n"))
	for _, saved := range []string{sample, "\ufeff" + sample, utf16} {
		b, err := Parse([]byte(saved))
		if got := strings.Replace(string(Format(b)), `\u003cbay\u003e`, "<bay>", 1); err != nil || got != sample {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2, "rows": []}`: "upgrade driftline",
		sample[:90]:                  "ends too soon",
		strings.Replace(sample, `  "removed"`, "<<<<<<< HEAD\n", 1): "line 8",
		sample + "{}":                         "more text",
		`[]`:                                  "a JSON array",
		`null`:                                "no primary_keys",
		`{"primary_keys": "id"}`:              "primary_keys: a JSON string",
		`{"primary_keys": ["id"], "add": []}`: `unknown field "add"`,
		`{"primary_keys": ["id"], "added": [{"ID": 1}]}`:            "added -> 0 must name exactly",
		`{"primary_keys": ["id"], "removed": [{"id": 1, "x": 1}]}`:  "removed -> 0 must name exactly",
		`{"primary_keys": ["id"], "changed": [{"key": {"id": 1}}]}`: "lists no columns",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse([]byte(text))
		if err != nil {
			return
		}
		if again, err := Parse(Format(first)); err != nil || !reflect.DeepEqual(Format(again), Format(first)) {
			t.Errorf("%s does not read back: %v", Format(first), err)
		}
	})
}
