package files_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
)

const lakes = "testdata/lakes"

// checkLakes reads each state of each table, and compares it with what the table's own library read.
func checkLakes(t *testing.T, locate func(source model.Source, table string) model.Source) {
	expectations, _ := filepath.Glob(lakes + "/*.*.parquet")
	if len(expectations) < 10 {
		t.Fatalf("only %d expected files", len(expectations))
	}
	engine := newEngine(t)
	for _, expected := range expectations {
		parts := strings.Split(filepath.Base(expected), ".")
		state, _ := strconv.ParseInt(parts[1], 10, 64)
		source := sourceOf(model.FormatDelta, "", options{"version": state})
		if strings.HasPrefix(parts[0], "iceberg") {
			source = sourceOf(model.FormatIceberg, "", options{"snapshot_id": state})
		}
		t.Run(filepath.Base(expected), func(t *testing.T) {
			checkSameRows(t, engine, locate(source, parts[0]), sourceOf(model.FormatParquet, expected, nil))
		})
	}
}

func TestLakes(t *testing.T) {
	drivertest.Unchanged(t, lakes)
	checkLakes(t, func(source model.Source, table string) model.Source {
		source.Paths = []string{lakes + "/" + table}
		return source
	})
}

func TestLakeSchemas(t *testing.T) {
	const nested = "box struct<width: int64, tags: array<string>"
	checkRecorded(t, sourceOf(model.FormatDelta, lakes+"/mapped", nil),
		"id int32, region string, at decimal(9, 2), fee timestamp('UTC', 6), "+nested+">, counts map<string, int64>")
	checkRecorded(t, sourceOf(model.FormatIceberg, lakes+"/iceberg", nil),
		"id int64, price decimal(9, 2), at timestamp('UTC', 6), "+nested+", depth: int64>, counts map<string, "+
			"int64>, region string")
	first, _ := filepath.Glob(lakes + "/iceberg/metadata/00000-*.json")
	readCase{want: "id int32, region string, fee decimal(9, 2), at timestamp('UTC', 6), box struct<w: int64, tags: " +
		"array<string>>, counts map<string, int64>"}.
		checkSource(t, sourceOf(model.FormatIceberg, first[0], nil))
	for _, format := range []model.Format{model.FormatDelta, model.FormatIceberg} {
		answer := drivertest.Answers(t, files.Open, model.Request{Source: sourceOf(format, lakes+"/absent", nil)})[0]
		drivertest.CheckFault(t, answer.Err, model.TableMissing, "absent")
	}
}

func TestLakeRefusals(t *testing.T) {
	readCase{err: "equality deletes names no column"}.
		checkSource(t, sourceOf(model.FormatIceberg, lakes+"/iceberg", nil))
	readCase{err: "no snapshot 7"}.checkSource(t,
		sourceOf(model.FormatIceberg, lakes+"/iceberg", options{"snapshot_id": int64(7)}))
	readCase{err: "no version 4; the latest is 3"}.checkSource(t,
		sourceOf(model.FormatDelta, lakes+"/delta", options{"version": int64(4)}))
	readCase{err: "type: delta"}.checkSource(t, sourceOf(model.FormatParquet, lakes+"/delta", nil))
}

func TestDamagedDeltaTables(t *testing.T) {
	const commit = "_delta_log/0000000000000000000"
	for want, c := range map[string]struct{ table, glob, content string }{
		"no longer has commit 2": {"delta", commit + "2.json", ""},
		"the log is damaged":     {"delta", commit + "3.json", `{"add": {"path": "x`},
		"Delta feature catalogManaged": {"delta",
			commit + "3.json", `{"protocol": {"minReaderVersion": 3, "readerFeatures": ["catalogManaged"]}}`},
		"as after a vacuum":        {"delta", "region=__*/*.parquet", ""},
		"not a whole Parquet file": {"delta", commit + "1.checkpoint.parquet", "PAR1"},
		"its length and checksum":  {"vectors", "*.bin", strings.Repeat("x", 49)},
		"deletion vector: stat ":   {"vectors", "*.bin", ""},
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.CopyFS(dir, os.DirFS(lakes+"/"+c.table)))
			found, _ := filepath.Glob(filepath.Join(dir, c.glob))
			must(t, os.Remove(found[0]))
			if c.content != "" {
				write(t, found[0], c.content)
			}
			readCase{err: want}.checkSource(t, sourceOf(model.FormatDelta, dir, nil))
		})
	}
}

// A version 2 checkpoint may keep its files in sidecars, which a plain checkpoint can stand in for.
func TestDeltaCheckpointWithSidecar(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(lakes+"/delta")))
	version := filepath.Join(dir, "_delta_log", "00000000000000000001")
	write(t, version+".checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json", `{"sidecar": {"path": "a%20b.parquet"}}`)
	must(t, os.Mkdir(filepath.Join(dir, "_delta_log", "_sidecars"), 0o755))
	must(t, os.Rename(version+".checkpoint.parquet", filepath.Join(dir, "_delta_log", "_sidecars", "a b.parquet")))
	must(t, os.Remove(version+".json"))
	checkSameRows(t, newEngine(t), sourceOf(model.FormatDelta, dir, nil),
		sourceOf(model.FormatParquet, lakes+"/delta.3.parquet", nil))
}
