package main

import (
	"database/sql"
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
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

func TestExplorerInATerminal(t *testing.T) {
	dir := t.TempDir()
	term := openTerminal(t, dir, nil, "demo", "--dir", ".").see(">x audit table-missing", "? clicks unreachable", "exit 3")
	term.press("jjn").see("- region string", "+ area string", "decimal([18], 2)", "uses region, total")

	db, err := sql.Open("sqlite3", filepath.Join(dir, "shop.sqlite"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec("ALTER TABLE orders ADD COLUMN coupon TEXT")
	}
	if err != nil {
		t.Fatal(err)
	}
	term.press("\x1b[<0;6;5M\x1b[<0;6;5m").see("━ Entries", ">~ orders") // a click on the third row
	term.press("r").see("+ coupon string", "~ orders_v2 changed")
	term.resize(80, 24).see("Source 1/2").resize(30, 8).see("needs 40x10").resize(120, 32).see("+ coupon string")
	term.press("3").see("missing_physical_column").press("q").exits(0)

	scratch := t.TempDir()
	term = openTerminal(t, dir, []string{"NO_COLOR=yes", "TMPDIR=" + scratch}, "--rows", "veridelta.yaml").see("FAIL", "user71@example.com")
	if color := regexp.MustCompile(`\x1b\[([0-9]*;)*(3|4|9|10)[0-8][;m]`).FindString(term.written()); color != "" {
		t.Errorf("NO_COLOR is set, and %q was written", color)
	}
	if err := term.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.exits(130)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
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

	term = openTerminal(t, dir, nil).see("exit 3").press("4\r").see("~1 changed").press("e").see("1 of 1 case_insensitive").press("y")
	write("veridelta.yaml", config+term.clipboard())
	runIn(t, dir, 0, "record --update orders")
	runIn(t, dir, 0, "record --update revenue")
	term.press("er").see("every row matches").press("1R").see("= revenue equal", "exit 0").press("\x03").exits(0)
	runIn(t, dir, 0, "check --rows")
}
