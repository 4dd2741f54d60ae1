package odcsyaml

import (
	"os"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/odcs"
)

const header = "apiVersion: v3.1.0\nkind: DataContract\nid: a\nversion: 1.0.0\n"

// adoptLive adopts a table with the columns a and new into the first object of a contract.
func adoptLive(file *File) (text []byte, notes []string, _ error) {
	object := file.Objects[0]
	object.WhyUnchecked = ""
	live := model.Schema{
		{Name: "a", Type: model.Type{Kind: model.Binary}, Native: "BLOB"},
		{Name: "new", Type: model.Type{Kind: model.Decimal}, Native: "DECIMAL(9,2)"},
	}
	source := model.Source{Connection: model.Connection{Engine: model.DuckDB}}
	return file.Adopt([]*odcs.Table{file.Table(object, source, model.Observation{Schema: live})})
}

var layouts = []string{
	"schema:\n- name: t\n",
	"schema:\n- name: t\n  properties:\n  quality: []",
	"schema:\n- name: t\n  properties: []\n",
	"schema: [{name: t}]\n",
	"schema:\n  -\n    name: t\n    properties:\n      -\n        name: b\n        description: |\n          # text\n\n          more",
	"schema:\r\n- name: t\r\n  properties:\r\n  - logicalType: string # kept\r\n    name: a\r\n    physicalType: \"text\"\r\n",
	`schema: [{"name": "t", "properties": [{"name": "é", "tags": ["]"]}, {"name": "a", "logicalType": "date"}, {name: c}]}]`,
}

func TestAdoptionTakesEveryLayout(t *testing.T) {
	for _, layout := range layouts {
		file, err := Parse("c.yaml", []byte("\uFEFF"+header+layout), Options{})
		if err != nil {
			t.Fatal(err)
		}
		text, notes, err := adoptLive(file)
		if err == nil {
			file, err = Parse("c.yaml", text, Options{})
		}
		if err != nil {
			t.Fatal(layout, err)
		}
		again, _, _ := adoptLive(file)
		keepsComment := strings.Contains(string(text), "# kept") == strings.Contains(layout, "# kept")
		if len(notes)+len(file.Problems) > 0 || len(file.Objects[0].Properties) != 2 || string(again) != string(text) ||
			!keepsComment {
			t.Errorf("%v %v:\n%s", notes, file.Problems, text)
		}
	}
}

func TestWhatAnAnchorSharesIsLeftToAPerson(t *testing.T) {
	text := header + "schema:\n- {name: t, properties: &both [{name: a}]}\n- {name: u, properties: *both}\n"
	file, _ := Parse("c.yaml", []byte(text), Options{})
	if after, notes, _ := adoptLive(file); string(after) != text || len(notes) != 1 {
		t.Errorf("%v:\n%s", notes, after)
	}
}

func FuzzParseAndAdopt(f *testing.F) {
	rules, err := os.ReadFile("../../../../testdata/odcs/rules.odcs.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(header + string(rules[strings.Index(string(rules), "\nschema:"):]))
	for _, layout := range layouts {
		f.Add(header + layout)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("c.yaml", []byte(text), Options{})
		if err != nil || len(file.Objects) == 0 {
			return
		}
		if after, _, err := adoptLive(file); err == nil {
			if _, err := Parse("c.yaml", after, Options{}); err != nil {
				t.Errorf("%v:\n%s", err, after)
			}
		}
	})
}
