package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"driftline/ui/cli"
)

// A tripwire is a log that acts once, when a text is written to it.
type tripwire struct {
	mu   sync.Mutex
	log  strings.Builder
	text string
	act  func()
}

func (w *tripwire) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log.Write(line)
	if w.act != nil && bytes.Contains(line, []byte(w.text)) {
		w.act()
		w.act = nil
	}
	return len(line), nil
}

func inSQLite(t *testing.T, path, statements string) {
	if err := runInFile("sqlite3", path, statements); err != nil {
		t.Error(err)
	}
}

// twoShops makes two databases of the same tables, each with three rows, in the working folder.
func twoShops(t *testing.T, tables int) {
	t.Chdir(t.TempDir())
	var statements strings.Builder
	for i := range tables {
		fmt.Fprintf(&statements, "CREATE TABLE t%02d (id INTEGER PRIMARY KEY, v INT); "+
			"INSERT INTO t%02[1]d VALUES (1, 1), (2, 2), (3, 3);", i)
	}
	inSQLite(t, "old.sqlite", "BEGIN;"+statements.String()+"COMMIT")
	inSQLite(t, "new.sqlite", "BEGIN;"+statements.String()+"COMMIT")
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func TestAnInterruptedMigrationKeepsItsResultsSoFar(t *testing.T) {
	twoShops(t, 12)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stdout bytes.Buffer
	code := cli.Run(ctx, []string{
		"diff", "old.sqlite#*", "new.sqlite#*", "--json", "--markdown", "r.md", "--save-baseline", "known.json",
	}, nil, &stdout, &tripwire{text: " matches", act: interrupt})
	if code != 130 {
		t.Errorf("exit %d, want 130", code)
	}
	wantParts(t, stdout.String(), `"incomplete": true`, `"state": "equal"`, `"state": "skipped"`, `"is_match": false`)
	markdown, _ := os.ReadFile("r.md")
	wantParts(t, string(markdown), "Incomplete")
	if written, _ := filepath.Glob("*known.json*"); len(written) > 0 {
		t.Errorf("part of a baseline was saved: %v", written)
	}
}

func TestSettlingTellsLagFromLoss(t *testing.T) {
	twoShops(t, 1)
	inSQLite(t, "new.sqlite", "UPDATE t00 SET v = 0 WHERE id = 1; DELETE FROM t00 WHERE id = 2")
	catchUp := func() { inSQLite(t, "new.sqlite", "UPDATE t00 SET v = 1 WHERE id = 1; INSERT INTO t00 VALUES (2, 2)") }
	var stdout bytes.Buffer
	log := &tripwire{text: "finding examples", act: catchUp} // once the first read is over
	code := cli.Run(t.Context(), []string{"diff", "old.sqlite#*", "new.sqlite#*", "--settle", "5m", "--json", "-v"},
		nil, &stdout, log)
	if code != 0 {
		t.Errorf("exit %d, want 0\n%s", code, &log.log)
	}
	wantParts(t, stdout.String(), `"settled_count": 2`)

	inSQLite(t, "new.sqlite", "UPDATE t00 SET v = 0 WHERE id = 3")
	stdout.Reset()
	code = cli.Run(t.Context(), []string{"diff", "old.sqlite#t00", "new.sqlite#t00", "--settle", "1ms", "--json"},
		nil, &stdout, log)
	if code != 1 {
		t.Errorf("exit %d, want 1", code)
	}
	wantParts(t, stdout.String(), `"changed_count": 1`)
}
