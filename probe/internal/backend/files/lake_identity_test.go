package files_test

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
)

// Across every state of every table, files with one ID must hold the same rows, and together all of the table's.
func TestEqualDataFilesHoldEqualRows(t *testing.T) {
	engine, seen, shared := newEngine(t), map[[32]byte]string{}, map[string]int{}
	expectations, _ := filepath.Glob(lakes + "/*.*.parquet")
	for _, expected := range expectations {
		table, state, _ := strings.Cut(strings.TrimSuffix(filepath.Base(expected), ".parquet"), ".")
		n, _ := strconv.ParseInt(state, 10, 64)
		source := sourceOf(model.FormatDelta, lakes+"/"+table, options{"version": n})
		if strings.HasPrefix(table, "iceberg") {
			source = sourceOf(model.FormatIceberg, lakes+"/"+table, options{"snapshot_id": n})
		}
		whole, err := attachTo(t, engine, source, "")
		must(t, err)
		var all []string
		for i, file := range whole.DataFiles {
			alone, err := whole.OfDataFiles(t.Context(), []int{i})
			must(t, err)
			rows := rowsOf(t, engine, alone)
			all = append(all, rows...)
			text := alone.Schema().String() + strings.Join(rows, "\n")
			if earlier, isShared := seen[file.ID]; isShared && earlier != text || int64(len(rows)) != file.Rows {
				t.Errorf("file %d of %s claims %d rows, and has\n%s\nbut its ID stood for\n%s",
					i, expected, file.Rows, text, earlier)
			} else if isShared {
				shared[table]++
			}
			seen[file.ID] = text
		}
		if slices.Sort(all); !slices.Equal(all, slices.Sorted(slices.Values(rowsOf(t, engine, whole)))) {
			t.Errorf("the files of %s do not add up to it", expected)
		}
	}
	// Each version of vectors deletes other rows of its one file.
	if shared["delta"] == 0 || shared["iceberg_keys"] == 0 || shared["vectors"] != 0 {
		t.Errorf("the states share %v", shared)
	}
}
