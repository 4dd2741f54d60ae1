package pane

import (
	"strings"
	"testing"
)

func TestQueries(t *testing.T) {
	row := Facts{Cells: []string{"New York", "!int64"}, States: []string{"changed"}, HasColumn: func(name string) bool {
		return name == "unit price"
	}}
	for text, want := range map[string]bool{
		"": true, "!": true, "is:": true, "york NEW": true, `"york new"`: false, `"new y`: true, "!york": false,
		`"!int"`: true,
		"is:ch":  true, "!is:changed": false, "is:equal": false, `col:"Unit Price"`: true, "col:unit": false,
	} {
		if got := ParseQuery(text).Matches(row); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func FuzzAQueryFindsItsOwnText(f *testing.F) {
	f.Add(`is:changed !a İ`)
	f.Fuzz(func(t *testing.T, text string) {
		ParseQuery(text).Matches(Facts{})
		if text = strings.ReplaceAll(text, `"`, ""); !ParseQuery(`"` + text + `"`).
			Matches(Facts{Cells: []string{text}}) {
			t.Errorf("%q is not found in itself", text)
		}
	})
}
