package probe_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
)

// nestedSides makes a table, a Parquet file and a JSON file whose column v holds each value inside
// some levels, such as "[%s]".
func nestedSides(t *testing.T, db *anydb.Database, name string, levels []string, values ...string) []model.Source {
	var rows []string
	for id, value := range values {
		for _, level := range levels {
			value = fmt.Sprintf(level, value)
		}
		rows = append(rows, fmt.Sprintf("(%d, %s)", id, value))
	}
	path := filepath.Join(t.TempDir(), name)
	db.Exec(t, fmt.Sprintf(`CREATE TABLE %s AS FROM (VALUES %s) t(id, v);
		COPY %[1]s TO '%[3]s.parquet'; COPY %[1]s TO '%[3]s.ndjson' (FORMAT json)`, name, strings.Join(rows, ", "), path))
	return []model.Source{db.Table(name), fileAt(path + ".parquet"), fileAt(path + ".ndjson")}
}

func levels(depth int, templates ...string) (all []string) {
	for i := range depth {
		all = append(all, templates[i%len(templates)])
	}
	return all
}

// A conversion that took twice as long for each level would never finish this.
func TestValuesNestedAsDeepAsTheLimitAreComparedAndWritten(t *testing.T) {
	db := anydb.New(t, "duckdb")
	for name, shape := range map[string][]string{"lists": {"[%s]"}, "mixed": {"[%s]", "{'a': %s}"}} {
		sources := nestedSides(t, db, name+"_old", levels(model.MaxTypeDepth-1, shape...), "1", "2")
		targets := nestedSides(t, db, name+"_new", levels(model.MaxTypeDepth-1, shape...), "1.0", "2.5")
		for i, source := range sources {
			config := compare.Config{Source: source, Target: targets[(i+1)%len(targets)], Settings: compare.DiffSettings("id")}
			comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
			mustSucceed(t, err)
			if summary := comparison.Summary(); summary.Changed != 1 || summary.TotalMismatches() != 1 {
				t.Errorf("%s against %s: %d of %d changed", source, config.Target, summary.Changed, summary.SourceRows)
			}
			_, err = comparison.WriteDiscrepancies(t.Context(), t.TempDir(), model.FormatParquet)
			mustSucceed(t, err)
			mustSucceed(t, comparison.Close())
		}
	}
}

func TestAMapOrATimeInsideTooManyListsIsRefusedByName(t *testing.T) {
	db := anydb.New(t, "duckdb")
	for kind, value := range map[string]string{"map": "map {1: 2}", "time": "TIME '10:00:00'"} {
		for _, source := range nestedSides(t, db, "deep_"+kind, levels(40, "[%s]"), value)[:2] {
			config := compare.Config{Source: source, Target: source, Settings: compare.DiffSettings("id")}
			_, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
			if want := "has a " + kind + " inside more than 8 lists"; err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", source, err, want)
			}
			config.Rules = []compare.Rule{{ColumnNames: []string{"v"}, Ignore: true}}
			comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
			mustSucceed(t, err)
			mustSucceed(t, comparison.Close())
		}
	}
}

func TestACollationInsideAListHidesNoDifference(t *testing.T) {
	db := anydb.New(t, "duckdb")
	shape := []string{"[%s COLLATE nocase]", "{'a': %s}"}
	for depth := range 2 {
		config := compare.Config{
			Source:   nestedSides(t, db, fmt.Sprint("lower", depth), shape[:depth+1], "'a'")[0],
			Target:   nestedSides(t, db, fmt.Sprint("upper", depth), shape[:depth+1], "'A'")[0],
			Settings: compare.DefaultSettings("id"),
		}
		comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		mustSucceed(t, err)
		if comparison.Summary().Changed != 1 {
			t.Errorf("at depth %d, 'a' matches 'A'", depth+1)
		}
		mustSucceed(t, comparison.Close())
	}
}
