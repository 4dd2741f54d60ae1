package ui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

// withEditor gives the story an editor that runs a script, in which $1 is +LINE and $2 the file.
func (s *story) withEditor(script string) *story {
	path := filepath.Join(s.TempDir(), "my editor")
	s.must(os.WriteFile(path, []byte("#!/bin/sh\nshift\n"+script), 0o755))
	s.Setenv("VISUAL", "'"+path+"' --wait")
	s.e.execute = func(cmd *exec.Cmd, done tea.ExecCallback) tea.Cmd {
		return func() tea.Msg { return done(cmd.Run()) }
	}
	return s
}

// opensAt presses the key for the editor, and wants that to open at a line which holds text.
func (s *story) opensAt(file, text string) *story {
	s.Helper()
	log := filepath.Join(s.TempDir(), "log")
	s.withEditor(`printf '%s\n%s' "$1" "$2" > '` + log + "'").press("E")
	var line int
	where, opened, _ := strings.Cut(s.read(log), "\n")
	_, _ = fmt.Sscanf(where, "+%d", &line)
	if lines := strings.Split(s.read(opened), "\n"); opened != s.e.root+file || !strings.Contains(lines[line-1], text) {
		s.Fatalf("opened %s at %s; want %s at %q:\n%s", opened, where, file, text, s.screen())
	}
	return s
}

func TestTheEditorOpensAtTheDeclaringLine(t *testing.T) {
	s := demoProject(t).open().press("3").filter("app__orders").opensAt("sqlload.toml", "orders")
	s.write("sqlload.toml", "# a\n# b\n[sources")
	s.press("esc r").filter("sqlload.toml").opensAt("sqlload.toml", "[sources")

	s = shopProject(t).open().filter("orders").opensAt(".driftline/orders.yaml", "- source:")
	s.press("enter G").opensAt(".driftline/orders.yaml", "placed_at:")

	s = dbtProject(t).open().filter("app.orders").opensAt("models/shop.yml", "name: orders")
	s.press("3").filter("revenue").press("tab G").opensAt("models/shop.yml", "name: total")

	p := pairProject(t)
	p.write("driftline.yaml", pairFile+"rules:\n  - column_names: [fee]\n    absolute_tolerance: 0.0\n")
	p.open().press("r").filter("fee").opensAt("driftline.yaml", "column_names: [fee]")
}

func TestWhatTheEditorChangedIsCheckedAgain(t *testing.T) {
	const name = "a'; touch owned; $(touch owned) .driftline.yaml"
	p := pairProject(t)
	p.write(name, pairFile)
	mend := `printf '%s' '` + strings.ReplaceAll(pairFile, "new", "old") + `' > "$2"`
	s := p.open().press("r").see("exit 3").withEditor(mend).press("E").see("exit 0")
	if _, err := os.Stat("owned"); err == nil {
		t.Error("the file's name was run")
	}
	s.withEditor("exit 7").press("E").see("exit status 7")
	t.Setenv("VISUAL", "")
	t.Setenv("EDITOR", "")
	s.press("E").see("set VISUAL or EDITOR")
}

func TestReadOnlyAndASavedReportOpenNoEditor(t *testing.T) {
	p, saved := savedDemo(t)
	before := p.files()
	for _, opts := range []Options{{Project: p.discover(), ReadOnly: true}, {Saved: saved}} {
		s := p.start(opts).finish().withEditor(`echo >> "$2"`)
		for _, keys := range []string{"3 E", "4 E", "I", "K", "f", "W", "a", "u"} {
			s.press(keys).see("so nothing can be changed")
		}
		s.press("1 a enter esc 3 a enter").unchangedSince(before)
	}
}

func TestEachEditorGetsTheLineItsOwnWay(t *testing.T) {
	for editor, want := range map[string][]string{
		"vim": {"+3", "/-f"}, "code -w": {"--goto", "/-f:3"}, `"/my apps/subl" -w`: {"/-f:3"},
	} {
		if got := editorCommand(editor, declaration{"/-f", 3}).Args[4:]; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", editor, got)
		}
	}
}
