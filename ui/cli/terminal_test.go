package cli_test

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal runs the built binary in a pseudo-terminal, and keeps its screen.
type terminal struct {
	testing.TB
	cmd    *exec.Cmd
	tty    *os.File
	screen *vt.SafeEmulator

	mu     sync.Mutex
	output strings.Builder
}

func openTerminal(t testing.TB, dir string, env []string, args ...string) *terminal {
	t.Helper()
	return startInTerminal(t, dir, env, exec.Command(builtBinary(t), args...))
}

func startInTerminal(t testing.TB, dir string, env []string, cmd *exec.Cmd) *terminal {
	t.Helper()
	term := &terminal{TB: t, cmd: cmd, screen: vt.NewSafeEmulator(120, 32)}
	term.cmd.Dir = dir
	term.cmd.Env = append(os.Environ(), "TERM=xterm-256color", "LC_ALL=C.UTF-8", "NO_COLOR=", "DRIFTLINE_THEME=",
		"XDG_CONFIG_HOME="+t.TempDir())
	term.cmd.Env = append(term.cmd.Env, env...)
	var err error
	if term.tty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 120, Rows: 32}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		_ = term.cmd.Wait()
		term.tty.Close()
	})
	go func() { _, _ = io.Copy(term, term.tty) }()
	go func() { _, _ = io.Copy(term.tty, term.screen) }() // its answers to queries
	return term
}

func (t *terminal) Write(data []byte) (int, error) {
	t.mu.Lock()
	t.output.Write(data)
	t.mu.Unlock()
	return t.screen.Write(data)
}

func (t *terminal) written() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

func (t *terminal) press(keys string) *terminal {
	t.Helper()
	if _, err := t.tty.WriteString(keys); err != nil {
		t.Fatal(err)
	}
	return t
}

func (t *terminal) resize(width, height int) *terminal {
	t.Helper()
	t.screen.Resize(width, height)
	if err := pty.Setsize(t.tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		t.Fatal(err)
	}
	return t
}

var runOfSpaces = regexp.MustCompile(` +`)

// shows reports whether text is on screen. Any run of spaces there counts as one.
func (t *terminal) shows(text string) bool {
	return strings.Contains(runOfSpaces.ReplaceAllString(ansi.Strip(t.screen.Render()), " "), text)
}

// see waits for each text to be on screen.
func (t *terminal) see(texts ...string) *terminal {
	t.Helper()
	for _, text := range texts {
		t.await(text, func() bool { return t.shows(text) })
	}
	return t
}

func (t *terminal) await(what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in:\n%s", what, ansi.Strip(t.screen.Render()))
		}
	}
}

// exits waits for the program to end with a code, and to have given the screen back.
func (t *terminal) exits(code int) {
	t.Helper()
	stuck := time.AfterFunc(time.Minute, func() { _ = t.cmd.Process.Kill() })
	defer stuck.Stop()
	_ = t.cmd.Wait()
	if t.cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v, want exit status %d:\n%s", t.cmd.ProcessState, code, ansi.Strip(t.screen.Render()))
	}
	t.await("the main screen", func() bool { return !t.screen.IsAltScreen() })
}
