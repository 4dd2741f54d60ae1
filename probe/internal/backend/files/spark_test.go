package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
)

func TestSparksOldCalendar(t *testing.T) {
	expectations, _ := filepath.Glob("testdata/spark/calendar/*.read.parquet")
	if len(expectations) < 4 {
		t.Fatalf("only %d expected files", len(expectations))
	}
	for _, expected := range expectations {
		checkSameRows(t, newEngine(t), sourceOf(model.FormatParquet, strings.Replace(expected, ".read", "", 1), nil),
			sourceOf(model.FormatParquet, expected, nil))
	}
}

func TestSparkStreamHasOnlyCommittedFiles(t *testing.T) {
	dir := copyOf(t, "testdata/spark/stream")
	source := sourceOf(model.FormatParquet, dir, nil)
	must(t, os.Remove(dir+"/_spark_metadata/0")) // which the compacted batch repeats
	if _, relation, err := attach(t, source, ""); err != nil || relation.Rows != 4 {
		t.Errorf("read %d rows, %v; want the 4 that Spark reads", relation.Rows, err)
	}
	committed, _ := filepath.Glob(dir + "/*/*.snappy.parquet")
	must(t, os.Remove(committed[0]))
	readCase{err: "which is gone"}.checkSource(t, source)
	must(t, os.Remove(dir+"/_spark_metadata/2.compact"))
	readCase{err: "batch 2 is missing"}.checkSource(t, source)
}
