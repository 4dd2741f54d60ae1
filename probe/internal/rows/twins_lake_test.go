package rows

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
)

func TestTwinsOfLakesAgreeWithThePlainEngine(t *testing.T) {
	lakes, _ := filepath.Abs("../backend/files/testdata/lakes")
	states, _ := filepath.Glob(lakes + "/*.*.parquet")
	earlier, twins := map[string][]model.Source{}, map[string]int{}
	for _, path := range states {
		table, state, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".parquet"), ".")
		n, _ := strconv.ParseInt(state, 10, 64)
		source := fileSource(filepath.Join(lakes, table), map[string]any{"version": n})
		source.Format = model.FormatDelta
		if strings.HasPrefix(table, "iceberg") {
			source.Format, source.Options = model.FormatIceberg, map[string]any{"snapshot_id": n}
		}
		for _, other := range earlier[table] {
			config := compare.Config{Source: other, Target: source, Settings: compare.DiffSettings()}
			if _, wereTwins := agreed(t, config, true); wereTwins {
				twins[table]++
			}
		}
		earlier[table] = append(earlier[table], source)
	}
	// Each version of vectors deletes other rows of its one file, so none shares it.
	if twins["delta"] == 0 || twins["iceberg_keys"] == 0 || len(earlier["vectors"]) < 2 || twins["vectors"] != 0 {
		t.Errorf("the pairs of states that were twins: %v", twins)
	}
}
