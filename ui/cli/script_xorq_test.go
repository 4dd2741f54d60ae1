package cli_test

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"driftline/catalog"
)

func realXorq(ts *testscript.TestScript) string {
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		ts.Setenv("GIT_"+who+"_NAME", "test")
		ts.Setenv("GIT_"+who+"_EMAIL", "test@example.com")
	}
	ts.Setenv("OTEL_SDK_DISABLED", "true")
	return need(ts.Value(testKey{}).(testscript.T), "DRIFTLINE_TEST_XORQ")
}

// xorqAddCommand is `xorqadd CATALOG SCRIPT`: the real xorq builds the script's entries.
func xorqAddCommand(ts *testscript.TestScript, _ bool, args []string) {
	python := filepath.Join(filepath.Dir(realXorq(ts)), "python")
	ts.Check(ts.Exec(python, append([]string{filepath.Join(fixtures, "xorq", "add_entries.py")}, args...)...))
}

// likeXorqCommand is `likexorq CODE ARG...`: both programs exit with CODE and print the same bytes.
func likeXorqCommand(ts *testscript.TestScript, _ bool, args []string) {
	var printed []string
	for _, program := range []string{realXorq(ts), "driftline"} {
		code := 0
		err := ts.Exec(program, args[1:]...)
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			code, err = exit.ExitCode(), nil
		}
		ts.Check(err)
		if fmt.Sprint(code) != args[0] {
			ts.Fatalf("%s exits %d, want %s", program, code, args[0])
		}
		printed = append(printed, ts.ReadFile("stdout"))
	}
	if printed[0] != printed[1] {
		ts.Fatalf("xorq prints:\n%s\ndriftline prints:\n%s", printed[0], printed[1])
	}
}

// usesCommand is `uses CATALOG`. It prints the columns that each entry provably needs of each source.
func usesCommand(ts *testscript.TestScript, _ bool, args []string) {
	cat, err := catalog.Open(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, name := range cat.Names() {
		for _, recording := range cat.Entry(name).Recordings {
			uses := strings.Join(recording.Uses, " ")
			if !recording.UsesKnown {
				uses += " and perhaps others"
			}
			fmt.Fprintf(ts.Stdout(), "%s of %s: %s\n", name, recording.Name, uses)
		}
	}
}
