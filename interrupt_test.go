package main

import (
	"bufio"
	"database/sql"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// As under timeout(1), which sends its signal to the process and then to its group.
func TestASignalThatComesTwiceKeepsTheResultsSoFar(t *testing.T) {
	dir := t.TempDir()
	for name, rows := range map[string]string{"old.sqlite": "(1)", "new.sqlite": "(2)"} {
		db, err := sql.Open("sqlite3", filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		_, err = db.ExecContext(t.Context(),
			"CREATE TABLE quick (id INT); CREATE TABLE slow (id INT); INSERT INTO slow VALUES "+rows)
		if err != nil {
			t.Fatal(err)
		}
	}
	var stdout strings.Builder
	cmd := exec.CommandContext(t.Context(), "driftline", "diff", "old.sqlite#*", "new.sqlite#*", "--settle", "1m", "--json")
	cmd.Dir, cmd.Stdout = dir, &stdout
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+dir)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stderr).ReadString('\n'); err != nil { // the quick table is done
		t.Fatal(err)
	}
	for range 20 {
		_ = cmd.Process.Signal(os.Interrupt) // it may have ended
		time.Sleep(100 * time.Microsecond)
	}
	_, _ = io.Copy(io.Discard, stderr)
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 || !strings.Contains(stdout.String(), `"incomplete": true`) {
		t.Errorf("it ends with %v, and prints: %s", cmd.ProcessState, &stdout)
	}
}
