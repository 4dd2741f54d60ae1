package cli_test

import (
	"database/sql"
	"encoding/base64"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// runIn runs the built binary with no terminal, and returns its stdout.
func runIn(t *testing.T, dir string, code int, line string) []byte {
	t.Helper()
	cmd := exec.Command(builtBinary(t), strings.Fields(line)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	output, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v, want exit status %d\n%s%s", line, err, code, output, &stderr)
	}
	return output
}

func changeSQLite(t *testing.T, path, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite3", path)
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statements)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestExplorerFollowsEachChangeToACatalogOfTheRealXorq(t *testing.T) {
	python := filepath.Join(filepath.Dir(need(t, "DRIFTLINE_TEST_XORQ")), "python")
	dir := t.TempDir()
	guide, err := txtar.ParseFile(filepath.Join(fixtures, "script", "sources", "guide.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	write := func(name, text string) { writeProjectFile(t, filepath.Join(dir, name), text) }
	for _, file := range guide.Files {
		write(file.Name, string(file.Data))
	}
	orders, audit := filepath.Join(dir, "orders.sqlite"), filepath.Join(dir, "audit.sqlite")
	changeSQLite(t, orders, "CREATE TABLE orders(id BIGINT, region TEXT)")
	changeSQLite(t, audit, "CREATE TABLE audit(id BIGINT, who TEXT)")
	add := exec.Command(python, filepath.Join(fixtures, "xorq", "add_entries.py"), "cat", "entries.py")
	add.Dir = dir
	add.Env = append(os.Environ(), "HOME="+t.TempDir(), "OTEL_SDK_DISABLED=true",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test",
		"GIT_COMMITTER_EMAIL=test@example.com")
	if output, err := add.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	term := openTerminal(t, dir, nil, "cat").see("= orders equal", "o bundled no sources", "3/3 sources")
	choose := func(name string) *terminal { return term.press("/\x15" + name + "\r") }
	changeSQLite(t, orders, "ALTER TABLE orders ADD total DOUBLE")
	choose("orders").press("r").see(">~ orders changed", "+ total float64", "exit 3")
	changeSQLite(t, orders, "ALTER TABLE orders RENAME region TO area")
	term.press("r").see("- region string", "+ area string")
	changeSQLite(t, orders, "DROP TABLE orders; CREATE TABLE orders(id TEXT, region TEXT)")
	term.press("r").see("~ id [int64] │ ~ id [string]")
	write("feed.csv", "id,region,total\n1,north,9.5\n")
	choose("feed-external").press("r").see(">~ feed-external", "+ total float64")
	changeSQLite(t, audit, "ALTER TABLE audit RENAME TO audit_v2")
	choose("audit").press("r").see(">x audit table-missing")
	if err := os.Remove(audit); err != nil {
		t.Fatal(err)
	}
	term.press("r").see(">? audit unreachable")
	write("cat/aliases/feed-bundled.zip", "not an archive")
	choose("feed-bundled").press("r").see(">! feed-bundled").press("q").exits(0)
}

func TestExplorerInATerminal(t *testing.T) {
	dir := t.TempDir()
	term := openTerminal(t, dir, nil, "demo", "--dir", ".").see("x audit table-missing", ">~ orders", "Try i",
		"? clicks unreachable", "exit 3")
	term.await("the end of the sweep, which sorts the list", func() bool { return !term.shows("so far") })
	term.press("n").see("- region string", "+ area string", "decimal([18], 2)", "uses region, total")

	changeSQLite(t, filepath.Join(dir, "shop.sqlite"), "ALTER TABLE orders ADD COLUMN coupon TEXT")
	term.press("\x1b[<0;6;6M\x1b[<0;6;6m").see("━ Entries", ">~ orders") // a click on the fourth row
	term.press("r").see("+ coupon string", "~ orders_v2 changed")
	term.resize(80, 24).see("Source 1/2").resize(30, 8).see("needs 40x10").resize(120, 32).see("+ coupon string")
	term.press("3").see("missing_physical_column").press("q").exits(0)

	// Under nohup a child would inherit an ignored SIGHUP, and rightly keep it. One that is caught here is
	// not inherited.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	for _, stopper := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		scratch := t.TempDir()
		term = openTerminal(t, dir, []string{"NO_COLOR=yes", "TMPDIR=" + scratch}, "--rows", "veridelta.yaml").
			see("FAIL", "user71@example.com")
		if color := regexp.MustCompile(`\x1b\[([0-9]*;)*(3|4|9|10)[0-8](;[0-9]+)*m`).
			FindString(term.written()); color != "" {
			t.Errorf("NO_COLOR is set, and %q was written", color)
		}
		if err := term.cmd.Process.Signal(stopper); err != nil {
			t.Fatal(err)
		}
		term.exits(130)
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("%s: %s was left behind", stopper, left[0].Name())
		}
	}
}

func TestTheExplorerSuspendsOnlyToAShell(t *testing.T) {
	const ctrlZ = "\x1a"
	openTerminal(t, t.TempDir(), nil).see("Nothing to check").press(ctrlZ).see("no shell to suspend to").press("q").
		exits(0)

	shell := exec.Command("bash", "-mc", `"$0"; echo "back in the shell"; read; fg`, builtBinary(t))
	term := startInTerminal(t, t.TempDir(), nil, shell).see("Nothing to check").press(ctrlZ).see("back in the shell")
	term.resize(30, 8).press("\r").see("terminal is 30x8").press("q").exits(0)
}

var clipboardWrite = regexp.MustCompile("\x1b]52;c;([^\a\x1b]+)[\a\x1b]")

func (t *terminal) clipboard() string {
	t.Helper()
	t.await("a copy", func() bool { return clipboardWrite.MatchString(t.written()) })
	text, err := base64.StdEncoding.DecodeString(clipboardWrite.FindStringSubmatch(t.written())[1])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestARedCheckIsExploredAndTurnedGreen(t *testing.T) {
	dir, laptop := t.TempDir(), t.TempDir()
	const config = "source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [id]\n"
	write := func(name, text string) { writeProjectFile(t, filepath.Join(dir, name), text) }
	write("orders.csv", "id,region\n1,north\n")
	write("old.csv", "id,email\n1,Al@x.io\n2,bo@x.io\n")
	write("new.csv", "id,email\n1,al@x.io\n2,bo@x.io\n")
	write("veridelta.yaml", config)
	runIn(t, dir, 0, "record orders orders.csv")
	runIn(t, dir, 0, "record revenue orders.csv")
	write("orders.csv", "id,area\n1,north\n")
	writeProjectFile(t, filepath.Join(laptop, "report.json"), string(runIn(t, dir, 3, "check --rows --json")))

	term := openTerminal(t, laptop, nil, "report.json").see("saved report", "- region", "+ area", "exit 3")
	term.press("i").see("read by 2 entries", "esc back").press("iH").see("Changed between")
	term.press("4").see(`["Al@x.io" → "al@x.io"]`).press("r").see("nothing can be rechecked").press("q").exits(0)

	term = openTerminal(t, dir, nil).see("exit 3").press("4\r").see("~1 changed").press("e").
		see("1 of 1 case_insensitive").press("y")
	write("veridelta.yaml", config+term.clipboard())
	runIn(t, dir, 0, "record --update orders")
	runIn(t, dir, 0, "record --update revenue")
	term.press("er").see("PASS", "forgave 1 cell").press("1R").see("= revenue equal", "exit 0").press("\x03").exits(0)
	runIn(t, dir, 0, "check --rows")
}

// The writer is this process, since a file's lock does not hold within the one that took it.
func TestAnOpenDiffKeepsNoWriterOutOfADuckDBFile(t *testing.T) {
	dir := t.TempDir()
	write := func(statements string) {
		t.Helper()
		db, err := sql.Open("duckdb", filepath.Join(dir, "shop.duckdb"))
		if err == nil {
			defer db.Close()
			_, err = db.Exec(statements)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	write("CREATE TABLE old AS SELECT 1 AS id, 'ant' AS name; CREATE TABLE new AS SELECT 1 AS id, 'ANT' AS name")
	term := openTerminal(t, dir, nil, "diff", "shop.duckdb#old", "shop.duckdb#new")
	term.see(`["ant" → "ANT"]`, "match with").press("e").see("1 of 1 case_insensitive").press("e")
	write("UPDATE new SET name = 'ant'")
	term.press("e").see("has changed since it was compared").press("er").see("PASS")
	write("DROP TABLE old")
	term.press("q").exits(0)
}
