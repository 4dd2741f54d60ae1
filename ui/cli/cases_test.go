package cli_test

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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

// TestJobCases runs the cases of whole jobs. They make tables of fixed names, so each set has databases of its own.
func TestJobCases(t *testing.T) {
	script := filepath.Join(need(t, "DRIFTLINE_TEST_SHARED"), "cases", "jobs", "run")
	python := filepath.Join(filepath.Dir(need(t, "DRIFTLINE_TEST_VERIDELTA")), "python")
	for _, set := range []string{"safety", "diff", "migration"} {
		t.Run(set, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), script, builtBinary(t), set)
			run.Env = append(os.Environ(), "PY="+python,
				"PG="+emptyDatabase(t, "DRIFTLINE_TEST_POSTGRES", runPostgres),
				"MY="+emptyDatabase(t, "DRIFTLINE_TEST_MYSQL", runMySQL))
			if output, err := run.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

// emptyDatabase gives the URL of a new database on the server that a variable names.
func emptyDatabase(t testing.TB, variable string, run func(address, statements string) error) string {
	admin, name := need(t, variable), "test_"+strings.ToLower(rand.Text())
	database, err := url.Parse(admin)
	if err == nil {
		err = run(admin, "CREATE DATABASE "+name)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = run(admin, "DROP DATABASE "+name) })
	database.Path = name
	return database.String()
}
