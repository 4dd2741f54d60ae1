package console

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

func TestARulesYAMLLoadsAsTheSameRule(t *testing.T) {
	path := filepath.Join(t.TempDir(), "veridelta.yaml")
	awkward := []string{
		"NO", "010", "1e3", "~", "<<", "", " a", "a: b", "2031-01-05", "\x1b\u202e\u0085", "\u034f", "##[x]",
		strings.Repeat("long ", 300),
	}
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom(awkward))
	rapid.Check(t, func(t *rapid.T) {
		rule := compare.Rule{
			ColumnNames: []string{text.Draw(t, "name")}, DatetimeFormat: text.Draw(t, "format"),
			CaseInsensitive: new(false), PadZeros: new(0), AssumeTimezone: "Europe/Oslo",
			AbsoluteTolerance: new(rapid.Float64Range(0, 1e300).Draw(t, "tolerance")), WhitespaceMode: compare.TrimBoth,
			NullValues: []any{text.Draw(t, "sentinel"), int64(-1), -9.0, true},
			ValueMap:   []compare.Replacement{{From: text.Draw(t, "from"), To: text.Draw(t, "to")}},
		}
		yaml := RuleYAML(rule, rule)
		if err := os.WriteFile(path, []byte("source: {path: a.csv}\ntarget: {path: b.csv}\nprimary_keys: [id]\n"+yaml),
			0o600); err != nil {
			t.Fatal(err)
		}
		config, err := catalog.LoadComparison(path)
		if err != nil || !reflect.DeepEqual(config.Rules, []compare.Rule{rule, rule}) ||
			plain.EscapeLines(yaml) != yaml {
			t.Fatalf("%s\nloads as %+v, %v", yaml, config.Rules, err)
		}
	})
}
