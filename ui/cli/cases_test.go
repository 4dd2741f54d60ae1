package cli_test

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestAcceptanceCases runs each set of cases through its own script, against the built binary.
func TestAcceptanceCases(t *testing.T) {
	shared := need(t, "DRIFTLINE_TEST_SHARED")
	postgres, err := url.Parse(need(t, "DRIFTLINE_TEST_POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	// The contract cases are set up by a Python that has DuckDB.
	path := filepath.Dir(need(t, "DRIFTLINE_TEST_VERIDELTA")) + string(filepath.ListSeparator) + os.Getenv("PATH")
	for _, depth := range []string{"sources", "contracts", "rows"} {
		t.Run(depth, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), filepath.Join(shared, "cases", depth, "run"), builtBinary(t))
			run.Env = append(os.Environ(), "PATH="+path,
				"PGHOST="+postgres.Hostname(), "PGPORT="+postgres.Port(), "PGUSER="+postgres.User.Username(),
				"PGDATABASE=postgres")
			if output, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
