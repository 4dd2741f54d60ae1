package jsonfile

import (
	"bytes"
	"io"
	"math"
	"testing"
)

// Whatever the first pass accepts, the second must read whole.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{`[{"a":1},{"a":[{"b":null}],"a":2.5e3}]`,
		`{"a":{}} {"a":{"b":1e999}}`, `{"a":0.12345678901234567890}`, `[{`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var table Table
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
		if _, err := table.Observe(open, math.MaxInt64); err != nil {
			return
		}
		schema := table.Settle([]string{"b"})
		columns, left := len(schema), table.Count
		for row, err := range table.Rows(open) {
			left--
			if err != nil || len(row) != columns {
				t.Fatalf("got %v, %v", row, err)
			}
		}
		if left != 0 {
			t.Errorf("%d rows were lost", left)
		}
	})
}
