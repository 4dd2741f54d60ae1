package catalog_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
)

const twoFiles = "source: {path: a.csv}\ntarget: {path: b.parquet}\nprimary_keys: [id]\n"

func loadComparison(t testing.TB, text string) (compare.Config, error) {
	path := filepath.Join(t.TempDir(), "veridelta.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return catalog.LoadComparison(path)
}

const everySetting = twoFiles + `
schema_mode: allow_additions
strict_types: true
normalize_column_names: true
threshold: 0.25
default_absolute_tolerance: 1.0e-3
default_relative_tolerance: 2
default_treat_null_as_equal: false
default_whitespace_mode: left
default_null_values: [n/a, -1, 0.5, false]
report_top_columns_limit: 0
pushdown_sample_rows: 7
output_path: out
output_format: ndjson
rules:
  - &text
    column_names: [a]
    rename_to: b
    null_values: []
    regex_replace: {z: "${1}", a: ""}
    whitespace_mode: none
    case_insensitive: false
    value_map: {"NO": Norway}
    pad_zeros: 0
    max_levenshtein_distance: 2
    treat_null_as_equal: true
  - {pattern: "t_(?!x)", datetime_format: "%F %z", timezone: Asia/Tokyo, cast_to: Date, ignore: true}
  - {absolute_tolerance: 0, relative_tolerance: 0.5, min_jaro_winkler_similarity: 1, null_values: null}
`

func TestEverySettingOfAComparison(t *testing.T) {
	want := compare.Settings{
		PrimaryKeys: []string{"id"}, SchemaMode: compare.AllowAdditions, StrictTypes: true, NormalizeColumnNames: true,
		Threshold:                0.25,
		DefaultAbsoluteTolerance: 0.001, DefaultRelativeTolerance: 2, DefaultWhitespaceMode: compare.TrimLeft,
		DefaultNullValues: []any{"n/a", int64(-1), 0.5, false}, PushdownSampleRows: 7, OutputPath: "out",
		OutputFormat: model.FormatNDJSON,
		Rules: []compare.Rule{{
			ColumnNames: []string{"a"}, RenameTo: "b", NullValues: []any{},
			RegexReplace:   []compare.Replacement{{From: "z", To: "${1}"}, {From: "a"}},
			WhitespaceMode: compare.TrimNone, CaseInsensitive: new(false),
			ValueMap: []compare.Replacement{{From: "NO", To: "Norway"}},
			PadZeros: new(0), MaxLevenshteinDistance: new(2), TreatNullAsEqual: new(true),
		}, {
			Pattern: "t_(?!x)", DatetimeFormat: "%F %z", Timezone: "Asia/Tokyo", CastTo: compare.CastDate, Ignore: true,
		}, {
			AbsoluteTolerance: new(0.0), RelativeTolerance: new(0.5), MinJaroWinklerSimilarity: new(1.0),
		}},
	}
	for name, text := range map[string]string{
		"plain":               everySetting,
		"as Notepad saves it": "\ufeff" + strings.ReplaceAll(everySetting, "\n", "\r\n"),
	} {
		if config, err := loadComparison(t, text); err != nil || !reflect.DeepEqual(config.Settings, want) {
			t.Errorf("%s: got %+v, %v", name, config.Settings, err)
		}
	}
	if config, err := loadComparison(t, twoFiles); err != nil ||
		!reflect.DeepEqual(config.Settings, compare.DefaultSettings("id")) {
		t.Errorf("defaults: got %+v, %v", config.Settings, err)
	}
}

func TestComparisonFaultsGiveFieldLineAndAdvice(t *testing.T) {
	for text, want := range map[string]string{
		"rules:\n  - absolute_tolerancy: 1": "[rules -> 0 -> absolute_tolerancy]: unknown key; " +
			"did you mean absolute_tolerance? (line 5)",
		"$schema: x":                           "[$schema]: unknown key",
		"schema_mode: Exact":                   "did you mean exact? (line 4)",
		"default_absolute_tolerance: 1e-3":     "as in 1.0e-3",
		"default_absolute_tolerance: '0.1'":    "without quotes",
		"default_relative_tolerance: .inf":     "finite",
		"threshold: 1.5":                       "[threshold]: must be at least 0 and at most 1",
		"rules:":                               "[rules]: must be a list",
		"primary_keys: id":                     "[primary_keys]: must be a list",
		"primary_keys: []":                     "[primary_keys]: name at least one",
		"primary_keys: [a, a]":                 "listed twice",
		"primary_keys: [2031]":                 "put it in quotes",
		"rules: [{value_map: {NO: Norway}}]":   "put it in quotes",
		"rules: [{pad_zeros: 2.0}]":            "[rules -> 0 -> pad_zeros]: must be a whole number",
		"rules: [{pattern: '('}]":              "[rules -> 0 -> pattern]: not a regular expression",
		"rules: [{null_values: [2031-01-05]}]": "[rules -> 0 -> null_values -> 0]",
		"rules: [{max_levenshtein_distance: 1, min_jaro_winkler_similarity: 0.5}]": "cannot be set together",
		"rules: [":                      "is not valid YAML",
		"target: {path: '${DL_UNSET}'}": "[target -> path]: needs the environment variable DL_UNSET",
	} {
		_, err := loadComparison(t, twoFiles+text)
		if _, ok := errors.AsType[*compare.ConfigError](err); !ok || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "veridelta.yaml") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSourceFaultsComeFirstAndShowNoValue(t *testing.T) {
	_, err := loadComparison(t, "threshold: 2\nprimary_keys: [id]\ntarget: {path: 77123}\n"+
		"source: {type: database, uri: 'postgres://u:hunter2@h/d', table: 'hunter2 x', pasword: hunter2}\n")
	invalid, _ := errors.AsType[*compare.ConfigError](err)
	var roots []any
	for _, fault := range invalid.Faults {
		roots = append(roots, fault.Path[0])
	}
	if !reflect.DeepEqual(roots, []any{"source", "source", "target", "threshold"}) ||
		strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "77123") {
		t.Error(err)
	}
}

func TestComparisonSchemaAgreesWithTheLoader(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(catalog.ComparisonSchema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DL_FORMAT", "csv")
	const rest = "\ntarget: {path: b.csv}\nprimary_keys: [id]"
	type verdicts struct{ loader, schema bool }
	both, neither := verdicts{true, true}, verdicts{}
	for text, want := range map[string]verdicts{
		everySetting: both,
		"source: {path: a, format: '${DL_FORMAT}', options: {separator: ;}}" +
			rest: both,
		"source: {type: database, uri: 'mysql://h/d', table: t, partition_on: n, partitions: 2}" +
			rest: both,
		"source: {type: duckdb, database: a.duckdb, query: SELECT 1}" +
			rest: both,
		"source: {type: delta, table_uri: t, version: 0, storage_options: {a: b}}" +
			rest: both,
		"source: {type: iceberg, table_uri: t, snapshot_id: 1}" +
			rest: both,
		"source: {type: bigquery, project: my-project, table: d.t}" +
			rest: both,
		"source: {type: databricks, table: t, server_hostname: h, http_path: p}" +
			rest: both,
		"source: {type: snowflake, table: t, account: a, user: u, warehouse: w, database: d, schema_name: s}" +
			rest: both,
		"source: {type: snowflake, table: t}" +
			rest: neither,
		"source: {type: delta, table_uri: t, version: '${DL_FORMAT}'}" +
			rest: neither,
		"source: {path: a, format: xml}" +
			rest: neither,
		"source: {uri: 'mysql://h/d', table: t}" +
			rest: neither,
		rest:                                         neither,
		twoFiles + "$schema: x":                      neither,
		twoFiles + "threshold: 2":                    neither,
		twoFiles + "rules: [{pad_zeros: -1}]":        neither,
		twoFiles + "rules: [{cast_to: int64}]":       neither,
		twoFiles + "rules: [{ignore: null}]":         neither,
		twoFiles + "threshold: '0.1'":                {loader: true},
		"source: {type: duckdb, database: a}" + rest: {schema: true},
	} {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, loadErr := loadComparison(t, text)
		schemaErr := resolved.Validate(document)
		if got := (verdicts{loadErr == nil, schemaErr == nil}); got != want {
			t.Errorf("%s\nloader: %v\nschema: %v", text, loadErr, schemaErr)
		}
	}
}

func FuzzLoadComparison(f *testing.F) {
	f.Add(everySetting)
	f.Add("source: &s {type: database, uri: 'postgres://u@h/d', table: a, pushdown: true}\ntarget: {<<: *s, table: " +
		"b}\nprimary_keys: [id]")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "path") && !strings.Contains(text, twoFiles) || strings.Count(text, "path:") > 3 {
			t.Skip("a made-up path could send the loader through the whole disk")
		}
		if config, err := loadComparison(t, text); err == nil && config.Validate() != nil {
			t.Errorf("loaded settings that are not valid: %v", config.Validate())
		}
	})
}

func TestTooManyRulesAreRefused(t *testing.T) {
	_, err := loadComparison(t, twoFiles+"rules:\n"+strings.Repeat("  - {column_names: [a]}\n", 10_001))
	if err == nil || !strings.Contains(err.Error(), "at most 10000 items") {
		t.Errorf("got %v, want the limit", err)
	}
}
