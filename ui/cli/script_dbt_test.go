package cli_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// dbtProfiles give jaffle_shop the targets dev and prod: two schemas of one database.
// On DuckDB, the target apart is another file.
var dbtProfiles = map[string]string{
	"duckdb": `jaffle_shop:
  target: dev
  outputs:
    dev: &dev
      type: duckdb
      path: shop.duckdb
      schema: dev
      config_options: {autoinstall_known_extensions: false, autoload_known_extensions: false}
    prod: {<<: *dev, schema: prod}
    apart: {<<: *dev, path: apart.duckdb, schema: prod}
`,
	"postgres": `jaffle_shop:
  target: dev
  outputs:
    dev: &dev
      type: postgres
      host: "{{ env_var('PGHOST') }}"
      port: "{{ env_var('PGPORT') | as_number }}"
      user: "{{ env_var('PGUSER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_PASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE') }}"
      schema: dev
    prod: {<<: *dev, schema: prod}
`,
}

// useDBTCommand is `usedbt duckdb` or `usedbt postgres`. It adds jaffle_shop, not yet built, to the script's own
// files in $WORK, and puts the real dbt on PATH. Each `exec dbt` costs seconds.
func useDBTCommand(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(testKey{}).(testscript.T)
	python, shared := need(t, "DRIFTLINE_TEST_DBT"), need(t, "DRIFTLINE_TEST_SHARED")
	if args[0] == "postgres" {
		usePostgresCommand(ts, false, nil)
	}
	work := ts.Getenv("WORK")
	ts.Check(os.CopyFS(work, os.DirFS(filepath.Join(shared, "public", "dbt", "jaffle_shop"))))
	ts.Check(os.WriteFile(filepath.Join(work, "profiles.yml"), []byte(dbtProfiles[args[0]]), 0o600))
	ts.Setenv("PATH", ts.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(python))
	ts.Setenv("PYTHON", python)
	ts.Setenv("DO_NOT_TRACK", "1")
	ts.Setenv("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")
	ts.Setenv("DBT_USE_COLORS", "false")
}

// addFilesCommand is `addfiles FOLDER`. It copies what a folder of the checkout's testdata holds into $WORK, all of one age.
func addFilesCommand(ts *testscript.TestScript, _ bool, args []string) {
	files, now := os.DirFS(filepath.Join(checkout, "testdata", args[0])), time.Now()
	ts.Check(os.CopyFS(ts.Getenv("WORK"), files))
	ts.Check(fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(filepath.Join(ts.Getenv("WORK"), path), now, now))
	}))
}

// replaceCommand is `replace FILE OLD NEW`.
func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}
