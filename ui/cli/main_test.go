package cli_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"driftline/ui/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(withScratch{m}, map[string]func(){"driftline": program})
}

// program is driftline as the scripts and the manual's sessions run it.
func program() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// scratch holds what the tests share, and goes when they end.
var scratch string

// withScratch also keeps the tests out of their user's own history and settings.
type withScratch struct{ *testing.M }

func (m withScratch) Run() int {
	var err error
	if scratch, err = os.MkdirTemp("", "driftline-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	return m.M.Run()
}

// A skipper is a test, a benchmark or a script.
type skipper interface {
	Skip(...any)
	Fatal(...any)
}

// need returns the value of a variable. Without one, the test skips, or fails in CI.
func need(t skipper, variable string) string {
	value := os.Getenv(variable)
	if value == "" {
		if os.Getenv("CI") != "" {
			t.Fatal(variable + " must be set in CI")
		}
		t.Skip(variable + " is not set; see docs/contributing.md")
	}
	return value
}

var checkout, _ = filepath.Abs(filepath.Join("..", ".."))

// fixtures is this package's testdata, wherever a test has moved to.
var fixtures = filepath.Join(checkout, "ui", "cli", "testdata")

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "driftline")
	cmd := exec.Command("go", "build", "-o", path, ".")
	cmd.Dir = checkout
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

// builtBinary is the product as `go build` makes it, without the tests' own imports.
func builtBinary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
