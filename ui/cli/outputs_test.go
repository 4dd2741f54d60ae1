package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The flags are read from the help, so that a new one cannot forget the guard.
func TestNoFlagWritesIntoASource(t *testing.T) {
	writingFlag := regexp.MustCompile(`(--[\w-]+) (?:FILE|DIR).*  (?:write|merge) `)
	dir := t.TempDir()
	writeProjectFile(t, filepath.Join(dir, "exports", "a.csv"), "id,v\n1,a\n")
	writeProjectFile(t, filepath.Join(dir, "veridelta.yaml"), `{primary_keys: [id],
		source: {path: 'exports/**/*', format: csv}, target: {type: database, uri: 'sqlite://new.sqlite', table: t}}`)
	changeSQLite(t, filepath.Join(dir, "new.sqlite"), "CREATE TABLE t (id INT, v TEXT); INSERT INTO t VALUES (1, 'A')")
	run := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "driftline", args...)
		cmd.Dir = dir
		printed, _ := cmd.CombinedOutput()
		return string(printed)
	}
	pair := []string{"exports/**/*#csv", "new.sqlite#t", "-k", "id"}
	for command, args := range map[string][]string{"diff": pair, "suggest": pair, "run": nil, "check": {"--rows"}} {
		flags := writingFlag.FindAllStringSubmatch(run(command, "--help"), -1)
		if len(flags) == 0 {
			t.Errorf("the help of %s has no flag that writes", command)
		}
		for _, flag := range flags {
			printed := run(slices.Concat([]string{command, flag[1] + "=exports/out"}, args)...)
			inSource, _ := os.ReadDir(filepath.Join(dir, "exports"))
			if len(inSource) != 1 || !strings.Contains(printed, "would become part of the source") {
				t.Fatalf("%s %s leaves %v in the source, and prints:\n%s", command, flag[1], inSource, printed)
			}
		}
	}
}
