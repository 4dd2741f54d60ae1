package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// As in `driftline demo | head -1`.
func TestAClosedPipeLosesNoReportAndLeavesNoTemporaryFile(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	temporary, junit := t.TempDir(), filepath.Join(t.TempDir(), "junit.xml")
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "driftline", "demo", "--junit", junit)
	cmd.Env = append(os.Environ(), "TMPDIR="+temporary, "XDG_STATE_HOME="+t.TempDir())
	cmd.Stdout = writer
	cmd.Stderr = &stderr
	_ = cmd.Run()
	if cmd.ProcessState.ExitCode() != 141 || strings.Contains(stderr.String(), "Error") {
		t.Errorf("it ends with %v, and says: %s", cmd.ProcessState, &stderr)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("it leaves %v", left)
	}
	if _, err := os.Stat(junit); err != nil {
		t.Error(err)
	}
}
