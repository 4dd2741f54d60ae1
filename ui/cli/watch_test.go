//go:build linux

package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A watched project is a folder in which `driftline check --watch` runs.
type watched struct {
	*testing.T
	dir    string
	cmd    *exec.Cmd
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

func newWatched(t *testing.T) *watched {
	t.Parallel()
	w := &watched{T: t, dir: t.TempDir()}
	w.save("orders.csv", "id,region\n1,north\n")
	w.run("record", "orders", "orders.csv")
	return w
}

// save is atomic, so that no check sees half a file.
func (w *watched) save(name, content string) {
	draft := filepath.Join(w.dir, ".draft")
	if err := os.WriteFile(draft, []byte(content), 0o666); err != nil {
		w.Fatal(err)
	}
	w.move(".draft", name)
}

func (w *watched) move(from, to string) {
	if err := os.Rename(filepath.Join(w.dir, from), filepath.Join(w.dir, to)); err != nil {
		w.Fatal(err)
	}
}

func (w *watched) command(args ...string) *exec.Cmd {
	binary := builtBinary(w)
	ctx, cancel := context.WithTimeout(w.Context(), 2*time.Minute)
	w.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = w.dir
	return cmd
}

func (w *watched) run(args ...string) {
	if output, err := w.command(args...).CombinedOutput(); err != nil {
		w.Fatalf("%v: %v\n%s", args, err, output)
	}
}

func (w *watched) start(args ...string) {
	w.cmd = w.command(append([]string{"check", "--watch"}, args...)...)
	w.cmd.Stderr = &w.stderr
	stdout, err := w.cmd.StdoutPipe()
	if err == nil {
		err = w.cmd.Start()
	}
	if err != nil {
		w.Fatal(err)
	}
	w.lines = bufio.NewScanner(stdout)
}

var timeStamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// next returns the next line of stdout, with TIME for each time.
func (w *watched) next() string {
	w.Helper()
	if !w.lines.Scan() {
		w.Fatalf("the watch ended: %v\n%s", w.cmd.Wait(), &w.stderr)
	}
	return timeStamp.ReplaceAllString(w.lines.Text(), "TIME")
}

// expect requires exactly these lines next. One that ends in "..." may go on.
func (w *watched) expect(lines ...string) {
	w.Helper()
	for _, want := range lines {
		got := w.next()
		if start, isOpen := strings.CutSuffix(want, "..."); got != want && (!isOpen || !strings.HasPrefix(got, start)) {
			w.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}

func (w *watched) skipTo(start string) {
	for !strings.HasPrefix(w.next(), start) {
	}
}

func (w *watched) stop(signal syscall.Signal) {
	if err := w.cmd.Process.Signal(signal); err != nil {
		w.Fatal(err)
	}
	for w.lines.Scan() {
		w.Errorf("an extra line: %s", w.lines.Text())
	}
	_ = w.cmd.Wait()
	if code := w.cmd.ProcessState.ExitCode(); code != 130 || !strings.HasSuffix(w.stderr.String(), "Interrupted.\n") {
		w.Errorf("after %v it exits %d, and says %q", signal, code, &w.stderr)
	}
}

func TestWatchPrintsEachChangeOnce(t *testing.T) {
	w := newWatched(t)
	w.save("driftline.yaml", "this: is not ours\n")
	w.start("20ms", "--markdown", "status.md")
	w.expect("== Sources: .driftline", "1 entry: 1 equal", "", "PASS: 1 equal", "", "TIME watching...")

	w.save("orders.csv", "id\n1\n")
	w.expect("TIME orders (.driftline): equal -> drifted", "    orders.csv: changed: column region (string) is gone",
		"TIME FAIL (exit 3): 1 drifted")
	if status, _ := os.ReadFile(filepath.Join(w.dir, "status.md")); !bytes.Contains(status, []byte("FAILED")) {
		t.Errorf("the report was not written again:\n%s", status)
	}
	w.save("orders.csv", "id,area\n1,north\n")
	w.expect("TIME orders (.driftline): still drifted, with other findings",
		"    orders.csv: changed: column region (string) is gone", "    orders.csv: changed: column area (string) is new",
		"TIME FAIL (exit 3): 1 drifted")
	w.run("record", "--update", "orders")
	w.expect("TIME orders (.driftline): drifted -> equal", "TIME PASS: 1 equal")

	w.run("record", "copy", "orders.csv")
	w.expect("TIME copy (.driftline): new, equal", "TIME PASS: 2 equal")
	w.move(".driftline/copy.yaml", "copy.old")
	w.expect("TIME copy (.driftline): no longer checked, was equal", "TIME PASS: 1 equal")

	w.stop(syscall.SIGINT)
	if n := strings.Count(w.stderr.String(), "Note: driftline.yaml"); n != 1 {
		t.Errorf("the note was printed %d times", n)
	}
}

func TestWatchAsJSON(t *testing.T) {
	w := newWatched(t)
	w.save("copy.csv", "id,region\n1,north\n")
	w.save("driftline.yaml", "version: 1\nsource: {path: orders.csv}\ntarget: {path: copy.csv}\n")
	w.start("20ms", "--json", "--rows")
	var first struct {
		Event  string
		Report struct{ State string }
	}
	if line := w.next(); json.Unmarshal([]byte(line), &first) != nil || first.Event != "start" ||
		first.Report.State != "equal" {
		t.Fatalf("the first line is %s", line)
	}
	const change = `{"version":1,"time":"TIME","event":"change",`
	w.save("copy.csv", "id,region\n1,south\n")
	w.expect(change + `"exit_code":3,"depth":"rows","path":"driftline.yaml","name":"","from":"equal","to":"drifted",...`)
	w.save("copy.csv", "id,region\n1,south\n2,east\n") // more rows differ, which is the same verdict
	w.run("record", "copy", "copy.csv")
	w.expect(change + `"exit_code":3,"depth":"sources","path":".driftline","name":"copy","from":null,"to":"equal",` +
		`"findings":[]}`)
	w.stop(syscall.SIGTERM)
}

func TestWatchOutlivesACheckThatCannotStart(t *testing.T) {
	w := newWatched(t)
	w.start("20ms", "--json")
	w.next()
	w.move(".driftline", ".aside")
	w.skipTo(`{"version":1,"time":"TIME","event":"error","exit_code":1,"message":"nothing to check`)
	w.move(".aside", ".driftline")
	w.expect(`{"version":1,"time":"TIME","event":"resume","exit_code":0}`)
}

func TestWatchHoldsNothingOpenBetweenChecks(t *testing.T) {
	w := newWatched(t)
	for engine, file := range map[string]string{"sqlite3": "shop.sqlite", "duckdb": "shop.duckdb"} {
		db, err := sql.Open(engine, filepath.Join(w.dir, file))
		if err == nil {
			_, err = db.Exec("CREATE TABLE t (id INT)")
		}
		if err != nil || db.Close() != nil {
			t.Fatal(err)
		}
		w.run("record", engine, file+"#t")
	}
	w.save("driftline.yaml", "version: 1\nsource: {type: duckdb, database: shop.duckdb, table: t}\n"+
		"target: {type: database, uri: 'sqlite://shop.sqlite', table: t}\n")
	if os.Getenv("DRIFTLINE_TEST_POSTGRES") != "" {
		server := emptyDatabase(t, "DRIFTLINE_TEST_POSTGRES", runPostgres)
		if err := runPostgres(server, "CREATE TABLE t (id INT)"); err != nil {
			t.Fatal(err)
		}
		w.run("record", "server", server+"#t")
	}
	w.start("1h", "--rows")
	w.skipTo("TIME watching")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", w.cmd.Process.Pid))
	for _, descriptor := range descriptors {
		open, _ := os.Readlink(descriptor)
		if strings.HasPrefix(open, "socket:") || strings.HasPrefix(open, os.TempDir()) {
			t.Errorf("it keeps %s open", open)
		}
	}
	if len(descriptors) == 0 {
		t.Error("its open files could not be listed")
	}
	w.stop(syscall.SIGTERM)
}
