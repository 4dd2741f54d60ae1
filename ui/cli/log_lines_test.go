package cli_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A CI runner obeys a line of the log such as ::error::, so data must never start one.
func TestDataStartsNoLineOfALog(t *testing.T) {
	const planted = "::notice::planted"
	startsALine := regexp.MustCompile(`(?m)^\s*` + planted)
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.csv": "id,v\n1,2\n", "b.csv": "id,\"v\n" + planted + "\"," + planted + "\n1,2,3\n1,4,5\n",
		"c.csv": "id,v," + planted + "\n1,\"\n" + planted + "\",4\n", "d.csv": "id,v," + planted + "\n1,2,5\n",
		"e.csv":        "id\n" + strings.Repeat("\"\n"+planted+"\"\n", 2),
		"folder/a.csv": "id,v\n1,2\n", "folder/b\n" + planted + ".csv": "id,v\n2,\"open\n",
		"x\n" + planted + "/veridelta.yaml":   "\"\\n" + planted + "\": 1\n",
		"y\n  " + planted + "/veridelta.yaml": "[",
		"z\n" + planted + "/sqlload.toml":     "=",
		"veridelta.yaml":                      "{source: {path: folder}, target: {path: a.csv}, primary_keys: [id]}",
	} {
		writeProjectFile(t, filepath.Join(dir, name), content)
	}
	for _, args := range [][]string{
		{"run"}, {"check", "--rows"}, {"validate", "--schemas"}, {"record", "entry", "folder"},
		{"run", "b.csv", "b.csv", "-k", "missing"}, {"run", "e.csv", "e.csv", "-k", "id"},
		{"diff", "c.csv", "d.csv", "-k", "id", "-v"}, {"diff", "a.csv", "\n" + planted, "-k", "id"},
		{"check", "\n  " + planted},
	} {
		cmd := exec.CommandContext(t.Context(), "driftline", args...)
		cmd.Dir = dir
		printed, _ := cmd.CombinedOutput()
		if startsALine.Match(printed) || strings.Contains(string(printed), "panic") {
			t.Errorf("%q prints:\n%s", args, printed)
		}
		if args[0] != "validate" && !strings.Contains(string(printed), "planted") {
			t.Errorf("%q does not show the planted text:\n%s", args, printed)
		}
	}
}
