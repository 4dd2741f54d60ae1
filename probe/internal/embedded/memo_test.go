package embedded

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
)

func TestARecalledResultIsTheOneThatWouldBeComputed(t *testing.T) {
	engine, err := Open(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	var calls atomic.Int64
	// The three share a table and their arguments. Their results are short, long, empty and NULL.
	functions := map[string]Definable{
		"CASE WHEN text NOT LIKE '%7' THEN text || text END": Function(func(args []string) (string, bool) {
			return args[0] + args[0], !strings.HasSuffix(args[0], "7")
		}),
		"text[2:]": Function(func(args []string) (string, bool) { return args[0][min(1, len(args[0])):], true }),
		"nullif(strlen(text), 3)": IntegerFunction(func(args []string) (int64, bool) {
			calls.Add(1)
			return int64(len(args[0])), len(args[0]) != 3
		}),
	}
	var faults []string
	for inSQL, fn := range functions {
		name, err := engine.Define("test", fn)
		if err != nil {
			t.Fatal(err)
		}
		faults = append(faults, fmt.Sprintf("%s(text) IS DISTINCT FROM %s", name, inSQL))
	}
	const rows = 300_000
	const texts = "SELECT CASE WHEN i % 11 > 0 THEN repeat((i % 997)::VARCHAR, i % 6) END AS text"
	query := fmt.Sprintf("SELECT count(*) FROM (%s FROM range(%d) r(i)) WHERE %s", texts, rows, strings.Join(faults, " OR "))
	var wrong int
	if err := engine.DB.QueryRow(query).Scan(&wrong); err != nil || wrong > 0 {
		t.Errorf("%d rows are wrong: %v", wrong, err)
	}
	if calls.Load() > rows*3/4 {
		t.Errorf("%d rows took %d calls", rows, calls.Load())
	}
}
