package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the stories in each folder of testdata/script.
func TestScripts(t *testing.T) {
	folders, err := os.ReadDir(filepath.Join(fixtures, "script"))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(folder.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join(fixtures, "script", folder.Name()),
				Setup: func(env *testscript.Env) error {
					env.Setenv("TESTDATA", filepath.Join(checkout, "testdata"))
					env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
					env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
					env.Values[testKey{}] = env.T()
					return nil
				},
				Cmds: scriptCommands,
			})
		})
	}
}

// testKey finds a script's own test among its values.
type testKey struct{}

var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits":        exitsCommand,
	"sqlite":       databaseFileCommand("sqlite3"),
	"duckdb":       databaseFileCommand("duckdb"),
	"usepostgres":  usePostgresCommand,
	"addfiles":     addFilesCommand,
	"replace":      replaceCommand,
	"uselakes":     useLakesCommand,
	"upload":       uploadCommand,
	"usedbt":       useDBTCommand,
	"postgres":     postgresCommand,
	"usemysql":     useMySQLCommand,
	"mysql":        mySQLCommand,
	"usesnowflake": useSnowflakeCommand,
	"snowflake":    snowflakeCommand,
	"bastion":      bastionCommand,
	"xorqadd":      xorqAddCommand,
	"likexorq":     likeXorqCommand,
	"uses":         usesCommand,
	"conforms":     conformsCommand,
}

// exitsCommand is `exits CODE PROGRAM ARG...`. The built-in `! exec` cannot tell 2 from 3.
func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
