package drivertest

import (
	"bufio"
	"database/sql"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"
)

const writerArg = "-as-writer"

// Main is the TestMain of a package whose tests call [StartWriter].
func Main(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != writerArg {
		m.Run()
		return
	}
	db, err := sql.Open(os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(1)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println() {
		if _, err := db.Exec(lines.Text()); err != nil {
			log.Fatal(err)
		}
	}
}

// A Writer holds a database file open in another process, since locks do not act within one.
type Writer struct {
	in  io.Writer
	out io.Reader
	// Crash ends the writer with no chance to tidy up.
	Crash func()
}

// StartWriter opens a database through database/sql until the test ends.
func StartWriter(t *testing.T, driverName, dsn string) *Writer {
	t.Helper()
	cmd := exec.Command(os.Args[0], writerArg, driverName, dsn)
	cmd.Stderr = os.Stderr
	w := &Writer{Crash: sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })}
	w.in, _ = cmd.StdinPipe()
	w.out, _ = cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Crash)
	return w
}

// Exec runs one line of SQL, and waits for it.
func (w *Writer) Exec(t *testing.T, statements string) {
	t.Helper()
	fmt.Fprintln(w.in, statements)
	if _, err := io.ReadFull(w.out, make([]byte, 1)); err != nil {
		t.Errorf("the writer failed on %s", statements)
	}
}
