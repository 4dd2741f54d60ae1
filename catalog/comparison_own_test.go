package catalog_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
)

// conform checks a configuration against the schema that editors use.
func conform(t *testing.T, text []byte) {
	t.Helper()
	var schema jsonschema.Schema
	var document any
	if err := cmp.Or(json.Unmarshal(catalog.ComparisonSchema(), &schema), yaml.Unmarshal(text, &document)); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(document)
	}
	if err != nil {
		t.Errorf("%v in:\n%s", err, text)
	}
}

func TestVersion1OfOurOwnFileOpens(t *testing.T) {
	path := filepath.Join("..", "testdata", "formats", "migration-v1.driftline.yaml")
	file, err := catalog.ReadComparison(path, catalog.ComparisonOptions{})
	if err != nil {
		t.Fatal(err)
	}
	want := compare.Migration{
		Config:       compare.Config{Source: file.Config.Source, Target: file.Config.Target, Settings: compare.DiffSettings()},
		TargetSchema: "public", Include: []string{"*"}, Exclude: []string{"tmp_*"}, Views: true,
		Tables: []compare.TableSettings{{
			Name: "client", Target: "customer", PrimaryKeys: []string{"email"}, SourceWhere: "id > 0",
			TargetWhere: "id > 0", OnlyColumns: []string{"name*"}, Threshold: new(0.5),
			Rules: []compare.Rule{{ColumnNames: []string{"name"}, CastTo: compare.CastJSON, AssumeTimezone: "Europe/Oslo"}},
		}, {Name: "log", NoKey: true, SourceWhere: "a", TargetWhere: "b"}},
	}
	want.Strict, want.Source.Where = true, "tenant = 1"
	want.Rules = []compare.Rule{{ColumnNames: []string{"loaded_at"}, Ignore: true}}
	if !reflect.DeepEqual(file.Migration, &want) {
		t.Errorf("got  %+v\nwant %+v", file.Migration, want)
	}
	text, _ := os.ReadFile(path)
	conform(t, text)
}

// otherValue returns a valid value for a field of the settings, other than the one that it has.
func otherValue(t *testing.T, field reflect.Value) any {
	switch value := field.Interface().(type) {
	case bool:
		return !value
	case *bool:
		return new(false)
	case int:
		return value + 1
	case *int:
		return new(2)
	case float64:
		return 1e-7
	case *float64:
		return new(1e-7)
	case string:
		return "UTC"
	case []string:
		return []string{"no"}
	case [][]string:
		return [][]string{{"010", "<<"}}
	case []any:
		return []any{"null", int64(-1), 2.0, true}
	case []compare.Replacement:
		return []compare.Replacement{{From: "on", To: "1:30"}}
	case []compare.Rule:
		return []compare.Rule{{Pattern: "a", Ignore: true}}
	case compare.SchemaMode:
		return compare.Exact
	case compare.WhitespaceMode:
		return compare.TrimBoth
	case compare.Cast:
		return compare.CastJSON
	case model.Format:
		return model.FormatXLSX
	}
	t.Fatalf("give this test a value of type %s", field.Type())
	return nil
}

// A field that is added to the settings or to a rule fails here until the file and its schema have it.
func TestEverySettingIsSavedAndReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	side, err := catalog.ParseLocator("a.csv")
	if err != nil {
		t.Fatal(err)
	}
	for _, of := range []func(*compare.Settings) any{
		func(s *compare.Settings) any { return s },
		func(s *compare.Settings) any { return &s.Rules[0] },
	} {
		start := func() compare.Settings {
			settings := compare.DiffSettings("id")
			settings.InferKeys, settings.Rules = false, []compare.Rule{{ColumnNames: []string{"a"}}}
			return settings
		}
		for i := range reflect.TypeOf(of(new(start()))).Elem().NumField() {
			settings := start()
			fields := reflect.ValueOf(of(&settings)).Elem()
			fields.Field(i).Set(reflect.ValueOf(otherValue(t, fields.Field(i))))
			t.Run(fields.Type().Field(i).Name, func(t *testing.T) { saveAndReadBack(t, side, settings) })
		}
	}
}

func saveAndReadBack(t *testing.T, side catalog.Locator, settings compare.Settings) {
	const path = "driftline.yaml"
	draft, err := catalog.DraftComparison(path, side, side, compare.Migration{Config: compare.Config{Settings: settings}})
	if err = cmp.Or(err, os.WriteFile(path, draft.Text, 0o600)); err != nil {
		t.Fatal(err)
	}
	if settings.Baseline != "" {
		if err := catalog.SaveBaseline(settings.Baseline, compare.Baseline{PrimaryKeys: []string{"id"}}); err != nil {
			t.Fatal(err)
		}
	}
	conform(t, draft.Text)
	if config, err := catalog.LoadComparison(path); err != nil || !reflect.DeepEqual(config.Settings, settings) {
		t.Errorf("%v\ngot  %+v\nwant %+v\nfrom:\n%s", err, config.Settings, settings, draft.Text)
	}
}
