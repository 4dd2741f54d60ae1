package drivertest

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/testenv"
)

// xorqSchemas prints the schema that xorq sees in each table, or an empty line if it fails.
const xorqSchemas = `
import json, sys
import xorq.api as xo

con = getattr(xo, sys.argv[1]).connect(**json.loads(sys.argv[2]))
for table in sys.argv[3:]:
    try:
        print(", ".join(f"{name} {dtype}" for name, dtype in con.table(table).schema().items()))
    except Exception:
        print()
`

// CheckXorq compares xorq's reading of each table with the real xorq's, given
// the arguments of its connect. Where xorq fails, ours must only not fail.
func CheckXorq(
	t *testing.T, open driver.Opener, connection model.Connection, arguments map[string]any, tables []string,
) {
	t.Helper()
	python := filepath.Join(filepath.Dir(testenv.Need(t, "DRIFTLINE_TEST_XORQ")), "python")
	encoded, _ := json.Marshal(arguments)
	cmd := exec.CommandContext(t.Context(), python,
		append([]string{"-c", xorqSchemas, string(connection.Engine), string(encoded)}, tables...)...)
	var stderr strings.Builder
	cmd.Stderr, cmd.Env = &stderr, append(cmd.Environ(), "HOME="+t.TempDir(), "OTEL_SDK_DISABLED=true")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("xorq: %v\n%s", err, &stderr)
	}
	var reqs []model.Request
	for _, table := range tables {
		reqs = append(reqs, model.Request{
			Source:  model.Source{Connection: connection, Table: model.TableName{table}},
			Reading: model.XorqReading,
		})
	}
	theirs, compared := strings.Split(string(out), "\n"), 0
	for i, answer := range Answers(t, open, reqs...) {
		switch {
		case answer.Err != nil:
			t.Errorf("%s: %v", tables[i], answer.Err)
		case theirs[i] == "":
		case answer.Schema.String() != theirs[i]:
			t.Errorf("%s is read as %s, and by xorq as %s", answer.Schema[0].Native, answer.Schema, theirs[i])
		default:
			compared++
		}
	}
	if compared < len(tables)/2 {
		t.Errorf("xorq agreed on only %d of %d tables\n%s", compared, len(tables), &stderr)
	}
}
