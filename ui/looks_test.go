package ui

import (
	"flag"
	"fmt"
	"image/color"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"driftline/ui/internal/keys"
)

var update = flag.Bool("update", false, "rewrite the key reference in docs/explorer.md")

// tour visits every view and dialog of the demo.
var tour = []string{
	"1", "j", "j i", "esc H", "esc ?", "esc n enter", "esc 2", "3", "a", "esc 4 enter", "e", "esc tab", "enter",
	"esc 5", ": o r", "esc 4 /",
}

func TestEveryScreenFitsEverySizeAndHasAnASCIIForm(t *testing.T) {
	p := demoProject(t)
	t.Setenv("LC_ALL", "C")
	s := p.open()
	for _, keys := range tour {
		s.resize(120, 32).press(keys)
		for width := 1; width <= 200; width += 1 + width/110*8 {
			s.resize(width, 8+(width*7+len(keys))%33).fits()
			if screen := s.screen(); strings.ContainsFunc(screen, func(r rune) bool { return r > unicode.MaxASCII }) {
				t.Fatalf("not ASCII:\n%s", screen)
			}
		}
	}
	s.press("esc 1").resize(120, 32).see("+= Schema", "+- Entries")
}

func TestUsersTextCannotDriveTheTerminalOrBreakTheLayout(t *testing.T) {
	p := newProject(t)
	const table = "t\x1b]0;x\a"
	p.sql("odd.sqlite", "CREATE TABLE \""+table+"\" (\"a\x1b[2J\" TEXT, \"b\u202ec\" TEXT, \" pad\" TEXT, "+
		"\"n\u00a0b\u3164\" TEXT, \"z\u200b\" TEXT, \"名前名前名前名前名前名前名前名前🇯🇵e\u0301\" TEXT)")
	p.record("odd", "odd.sqlite#*")
	p.sql("odd.sqlite",
		"ALTER TABLE \""+table+"\" DROP COLUMN \"z\u200b\"; ALTER TABLE \""+table+"\" ADD COLUMN z TEXT")
	s := p.open().see(`a\x1b[2J`, `b\u202ec`, `" pad"`, `n\u00a0b\u3164`, `- z\u200b`, "+ z string", "名前").
		press("enter g y").sawCopy(`a\x1b[2J`).press("Y")
	if shown := styleCodes.ReplaceAllString(s.e.View().Content, "") + s.copied; strings.ContainsAny(shown,
		"\x1b\a\u202e\u200b") {
		t.Errorf("raw text in %q", shown)
	}
	for width := 40; width < 110; width++ {
		s.resize(width, 20).fits()
		s.press("l l").fits()
		s.press("h h")
	}
}

func TestTextIsMeasuredAsTheTerminalDoes(t *testing.T) {
	p := newProject(t)
	p.write("old.csv", "id,नमस्ते\n1,👍🏽❤️\n")
	p.write("new.csv", "id,नमस्ते\n1,क्षत्रिय\n")
	p.write("veridelta.yaml", usersConfig)
	for _, mode := range []ansi.ModeSetting{ansi.ModeReset, ansi.ModeNotRecognized} {
		s := p.open().send(tea.ModeReportMsg{Mode: ansi.ModeUnicodeCore, Value: mode})
		if mode == ansi.ModeReset {
			s.widths = ansi.GraphemeWidth
		}
		s.press("enter").see("👍🏽❤️").fits()
	}
}

var styleCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestThemes(t *testing.T) {
	p := shopProject(t)
	p.configure("themes/mine.yaml", "extends: light\nadded: \"#010203\"\nborders: ascii\n")
	p.configure("themes/typo.yaml", "extends: dark\n\nadded: blueish\n")
	s := p.open().press("j")
	uses := func(code string, want bool) {
		t.Helper()
		if strings.Contains(s.e.View().Content, code) != want {
			t.Errorf("theme %s: want %q to be there: %v", s.e.looks.name, code, want)
		}
	}
	const darkAdded, lightAdded, darkText = "38;2;108;182;255", "38;2;7;87;186", "38;2;213;218;229"
	uses(darkAdded, true)
	uses(darkText, false)
	s.send(tea.BackgroundColorMsg{Color: color.White})
	uses(lightAdded, true)
	s.press("T").see("theme dark")
	uses(darkText, true)
	s.press("T T").see("theme mono")
	uses("38;", false)
	s.press("T").see("+= Entries")
	uses("38;2;1;2;3", true)
	s.press("T").see("typo.yaml", "blueish", "defaults are used")

	t.Setenv("NO_COLOR", "yes")
	s = p.start(Options{Project: p.discover(), Theme: "dark"}).finish()
	uses("38;", false)
	uses("48;", false)
	uses("\x1b[1;7m", true)
	p.start(Options{Theme: "nope"}).see(`no theme "nope"`)
}

func TestKeysCanBeRebound(t *testing.T) {
	p := shopProject(t)
	p.configure("keys.yaml", "recheck: [ctrl+r, f5]\nonly_differences: n\n")
	s := p.open().see("ctrl+r recheck", "ctrl+r retry", "n only diffs").miss("next diff").press("n").see("2 hidden")
	s.press("?").see("ctrl+r f5 recheck this", "x table missing", "^ moved").press("?").miss("recheck this")

	p.configure("keys.yaml", "quit: Q\nrechek: r\n")
	if s = p.open().see("keys.yaml", "rechek", "defaults are used").press("esc q"); !s.quit {
		t.Error("the default keys should stand in")
	}
}

func TestMouse(t *testing.T) {
	s := shopProject(t).open().click("stock").see(">~ stock").click("shelf").see("┃> shelf")
	x, y := s.at("clicks")
	s.send(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelUp}).see("│>x audit", "━ Schema")
	s.click("2 Sources").see("[2 Sources]").press("i").click("exit 3").miss("esc back")
	s.press("M").click("1 Entries").see("[2 Sources]")
	if s.e.View().MouseMode != tea.MouseModeNone {
		t.Error("the mouse is still captured")
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	const page, start = "../docs/explorer.md", "| Keys | Does | Action |\n|---|---|---|\n"
	var table strings.Builder
	for _, binding := range keys.Default() {
		fmt.Fprintf(&table, "| `%s` | %s | `%s` |\n", strings.Join(binding.Keys(), "` `"), binding.Description,
			binding.Action)
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(text), start)
	_, after, _ := strings.Cut(rest, "\n\n")
	want := before + start + table.String() + "\n" + after
	if *update {
		err = os.WriteFile(page, []byte(want), 0o666)
	} else if string(text) != want {
		t.Error("the key reference is out of date; run go test ./ui -run Manual -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
