package ui

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"

	"driftline/catalog"
)

// read returns a file's content, or "" if there is none.
func (p project) read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

// files has the content of each file in the project, and lists each folder.
func (p project) files() map[string]string {
	p.Helper()
	files := map[string]string{}
	p.must(fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, err error) error {
		files[path] = p.read(path)
		return err
	}))
	return files
}

// unchangedSince wants the project to be, byte for byte, what files returned.
func (s *story) unchangedSince(before map[string]string) *story {
	s.Helper()
	now := s.files()
	for _, path := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))) {
		_, was := before[path]
		if _, is := now[path]; was != is || before[path] != now[path] {
			s.Fatalf("%s was:\n%.2000s\nand is:\n%.2000s", path, before[path], now[path])
		}
	}
	return s
}

// answer replaces the text of a prompt, and presses enter.
func (s *story) answer(text string) *story {
	s.Helper()
	return s.press("ctrl+u").send(tea.PasteMsg{Content: text}).press("enter")
}

func (s *story) proposeText(path, text string) *story {
	before, _ := os.ReadFile(path)
	s.e.propose("Write", path, func(context.Context) (proposal, error) {
		edit := catalog.Edit{{Path: path, Before: before, After: []byte(text)}}
		return proposal{edit: edit, done: "wrote " + path}, nil
	})
	return s.resize(s.e.width, s.e.height)
}

func TestAnEditIsPreviewedConfirmedCheckedAndUndone(t *testing.T) {
	s := shopProject(t).open().see("~ orders")
	before := s.files()
	s.proposeText(".driftline/orders.yaml", s.read(".driftline/orders_v2.yaml")).
		see("- region: string", "+ area: string", "enter writes it").press("esc").unchangedSince(before)
	s.proposeText(".driftline/orders.yaml", s.read(".driftline/orders_v2.yaml")).press("enter").
		see("= orders ", "u undoes it")
	s.proposeText("new/notes.yaml", "source: {password: hunter2}\n").see("password: ***").miss("hunter2").press("enter")
	s.press("u").see("undone: wrote new/notes.yaml").press("u").see("~ orders").unchangedSince(before)
	s.press("u").see("nothing to undo")
}

func TestAnEditNeverGoesOverAChangeMadeMeanwhile(t *testing.T) {
	s := shopProject(t).open()
	s.proposeText("first.yaml", "1").press("enter").proposeText("second.yaml", "ours")
	s.write("second.yaml", "theirs")
	before := s.files()
	s.press("enter").see("Nothing was written", "created meanwhile").unchangedSince(before).press("esc")

	s.proposeText("second.yaml", "ours").press("enter")
	s.write("second.yaml", "theirs")
	s.press("u").see("Nothing was undone", "changed meanwhile").unchangedSince(before)
	delete(before, "first.yaml")
	s.press("enter u").unchangedSince(before)
}

func TestAnEditTouchesNoSource(t *testing.T) {
	p := shopProject(t)
	p.write("a.csv", "id\n1\n")
	p.write("driftline.yaml", "{version: 1, source: {path: a.csv}, target: {path: a.csv}}")
	p.must(os.Symlink("shop.sqlite", "link.yaml"))
	s := p.open()
	before := s.files()
	for _, path := range []string{"a.csv", "link.yaml"} {
		s.proposeText(path, "x").see("belongs to the source").press("enter esc").unchangedSince(before)
	}
}

func TestReadOnlyPreviewsAndWritesNothing(t *testing.T) {
	p := shopProject(t)
	s := p.start(Options{Project: p.discover(), ReadOnly: true}).finish().see("read-only")
	before := s.files()
	s.proposeText("new.yaml", "a: 1").see("+a: 1", "nothing is written").press("enter").see("--read-only is set")
	s.unchangedSince(before)
}

func TestAPromptTakesEveryKeyAndShowsWhatIsWrong(t *testing.T) {
	s, got := newProject(t).start(Options{}), ""
	s.e.ask(&prompt{title: "Open", answer: func(text string) error {
		if got = text; text == "q?" {
			return errors.New("that is no URL")
		}
		return nil
	}})
	s.press("q ? enter").see("> q?", "that is no URL")
	if x, y := s.at("q?"); s.quit || s.e.View().Cursor.Position != (tea.Position{X: x + 2, Y: y}) {
		t.Errorf("the cursor is at %v, and the text at %d,%d", s.e.View().Cursor.Position, x, y)
	}
	const url = "postgres://app:hunter2@db/shop"
	s.press("ctrl+u").send(tea.PasteMsg{Content: url}).see("app:*******@db").press("enter").miss("app:")
	if got != url {
		t.Errorf("got %q", got)
	}
}

func TestAPickerKeepsTheOrderOfMarking(t *testing.T) {
	s := newProject(t).start(Options{})
	for keys, want := range map[string][]int{
		"j enter": {1}, "j space k space enter": {1, 0}, "space space j enter": {1},
		"space G space enter": {2}, "esc": nil,
	} {
		var got []int
		s.e.pick(&picker{
			title: "Key", many: true, choices: []choice{{name: "a"}, {name: "b"}, {name: "none", alone: true}},
			picked: func(places []int) { got = places },
		})
		if s.press(keys).miss("none"); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", keys, got, want)
		}
	}
}
