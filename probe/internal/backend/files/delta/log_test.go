package delta

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"testing"
)

// commits is a log in memory, with no other file.
type commits [][]byte

func (c commits) List(context.Context, string, string) (names []string, _ error) {
	for version := range c {
		names = append(names, fmt.Sprintf("%020d.json", version))
	}
	return names, nil
}

func (c commits) Read(_ context.Context, path string) ([]byte, error) {
	var version int
	if _, err := fmt.Sscanf(path, "t/_delta_log/%20d.json", &version); err != nil || version < 0 || version >= len(c) {
		return nil, os.ErrNotExist
	}
	return c[version], nil
}

func (commits) ReadRange(context.Context, string, int64, int64) ([]byte, error) {
	return nil, os.ErrNotExist
}

func (commits) ParquetJSON(context.Context, string, ...string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) { yield(nil, os.ErrNotExist) }
}

func FuzzLog(f *testing.F) {
	for _, table := range []string{"delta", "mapped", "vectors"} {
		first, err := os.ReadFile("../testdata/lakes/" + table + "/_delta_log/00000000000000000000.json")
		second, secondErr := os.ReadFile("../testdata/lakes/" + table + "/_delta_log/00000000000000000001.json")
		if err := errors.Join(err, secondErr); err != nil {
			f.Fatal(err)
		}
		f.Add(first, second)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		snapshot, err := Read(t.Context(), commits{first, second}, "t", -1, true)
		if err != nil {
			return
		}
		seen := map[string]bool{}
		for _, file := range snapshot.Files {
			if seen[file.Path] {
				t.Errorf("%s is live twice", file.Path)
			}
			seen[file.Path] = true
			if file.Deleted == nil {
				continue
			}
			left := 1000
			for _, err := range file.Deleted {
				left--
				if err != nil || left == 0 {
					break
				}
			}
		}
	})
}

func TestOnlyWholeCheckpointsAreUsed(t *testing.T) {
	name := func(version int, ending string) string { return fmt.Sprintf("%020d.%s", version, ending) }
	whole := []string{
		name(1, "checkpoint.0000000001.0000000002.parquet"), name(1, "checkpoint.0000000002.0000000002.parquet"),
	}
	x := indexOf(append([]string{
		name(2, "checkpoint.0000000001.0000000002.parquet"), name(2, "json"), name(3, "json"), name(3, "crc"),
		name(2, name(3, "compacted.json")), "." + name(4, "json.tmp"),
	}, whole...))
	checkpoint, commits, err := x.plan(-1)
	if err != nil || !slices.Equal(checkpoint, whole) ||
		!slices.Equal(commits, []string{name(2, "json"), name(3, "json")}) {
		t.Errorf("got %q, %q, %v", checkpoint, commits, err)
	}
	if _, _, err := x.plan(0); err == nil {
		t.Error("a version before the first checkpoint was planned without its commit")
	}
}
