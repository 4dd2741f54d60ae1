package ui

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"driftline/catalog"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/demo"
	"driftline/ui/internal/launch"
)

// A project is a folder of real files, which is also the working folder.
type project struct {
	testing.TB
	app     *app.App
	history catalog.History
}

func newProject(t testing.TB) project {
	t.Helper()
	t.Chdir(t.TempDir())
	config := t.TempDir()
	for name, value := range map[string]string{
		"HOME":            config,
		"XDG_CONFIG_HOME": config,
		"LC_ALL":          "C.UTF-8",
		"NO_COLOR":        "",
		"DRIFTLINE_ASCII": "",
		"DRIFTLINE_THEME": "",
	} {
		t.Setenv(name, value)
	}
	history := catalog.History(filepath.Join(config, "history.sqlite"))
	return project{t, app.NewWithHistory(probe.Options{}, history), history}
}

func wholeDemo(t testing.TB) project {
	t.Helper()
	p := newProject(t)
	p.must(demo.Build(t.Context(), p.app, "."))
	return p
}

// demoProject is the demo without its migration and its dbt project, which have stories of their own.
func demoProject(t testing.TB) project {
	t.Helper()
	p := wholeDemo(t)
	p.must(os.RemoveAll("migration"))
	p.must(os.RemoveAll("analytics"))
	return p
}

// shopProject has drifted in every way that SQLite allows, and is much quicker to make than the demo.
func shopProject(t testing.TB) project {
	t.Helper()
	p := newProject(t)
	p.sql("shop.sqlite", `CREATE TABLE orders (id INTEGER, region TEXT, total DECIMAL(18,2), placed_at TIMESTAMP);
		CREATE TABLE audit (id INTEGER); CREATE TABLE customers (id INTEGER, name TEXT); CREATE TABLE stock (sku TEXT, shelf TEXT, held INTEGER)`)
	p.sql("web.sqlite", "CREATE TABLE clicks (id INTEGER, url TEXT)")
	p.record("orders", "shop.sqlite#orders", "shop.sqlite#customers")
	for _, table := range []string{"audit", "customers", "stock"} {
		p.record(table, "shop.sqlite#"+table)
	}
	p.record("clicks", "web.sqlite#clicks")
	p.sql("shop.sqlite", `DROP TABLE orders; DROP TABLE audit; DROP TABLE stock;
		CREATE TABLE orders (id INTEGER, area TEXT, total DECIMAL(12,2), placed_at TIMESTAMP); CREATE TABLE stock (shelf TEXT, held INTEGER, sku TEXT)`)
	p.must(os.Rename("web.sqlite", "web.offline"))
	p.record("orders_v2", "shop.sqlite#orders")
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) write(path, text string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(path), 0o777))
	p.must(os.WriteFile(path, []byte(text), 0o666))
}

func (p project) configure(path, text string) {
	p.Helper()
	dir, err := os.UserConfigDir()
	p.must(err)
	p.write(filepath.Join(dir, "driftline", path), text)
}

func (p project) sql(path, statements string) {
	p.Helper()
	driver := "duckdb"
	if strings.HasSuffix(path, ".sqlite") {
		driver, path = "sqlite3", path+"?_sync=off"
	}
	db, err := sql.Open(driver, path)
	p.must(err)
	defer db.Close()
	_, err = db.Exec(statements)
	p.must(err)
}

func (p project) record(name string, sources ...string) {
	p.Helper()
	_, err := p.app.Record(context.Background(), app.RecordRequest{
		Project: ".",
		Name:    name,
		Sources: sources,
		Update:  true,
	})
	p.must(err)
}

func (p project) discover() catalog.Project {
	p.Helper()
	found, err := catalog.Discover(".")
	p.must(err)
	return found
}

// A story drives the explorer as Bubble Tea would, on a clock that only the story moves.
type story struct {
	project
	e       *explorer
	now     time.Time
	inbox   chan tea.Msg
	running int
	widths  ansi.Method // the terminal's
	copied  string
	raw     string // what was written to the terminal besides frames
	quit    bool
}

type Options = launch.Options

// here is what the command line gives the explorer for the working folder.
func (p project) here() Options {
	return Options{Project: p.discover(), Discover: func() (catalog.Project, error) { return catalog.Discover(".") }}
}

// open starts the explorer on the project, and waits for its first sweep.
func (p project) open() *story { return p.start(p.here()).finish() }

func (p project) start(opts Options) *story {
	opts.App = p.app
	s := &story{
		project: p,
		e:       newExplorer(probe.GuardOutputs(context.Background()), opts),
		now:     time.Now(),
		inbox:   make(chan tea.Msg, 1<<10),
	}
	p.Cleanup(s.e.close)
	s.e.clock.now = func() time.Time { return s.now }
	s.e.clock.after = func(time.Duration, tea.Msg) tea.Cmd { return nil }
	s.run(s.e.Init())
	return s.send(tea.WindowSizeMsg{Width: 120, Height: 32})
}

func (s *story) run(cmd tea.Cmd) {
	if cmd != nil {
		s.running++
		go func() { s.inbox <- cmd() }()
	}
}

func (s *story) send(msg tea.Msg) *story {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			s.run(cmd)
		}
	case tea.RawMsg:
		s.raw += fmt.Sprint(msg.Msg)
	case tea.QuitMsg:
		s.quit = true
	default:
		if strings.HasSuffix(fmt.Sprintf("%T", msg), "setClipboardMsg") {
			s.copied = fmt.Sprint(msg)
		}
		_, cmd := s.e.Update(msg)
		s.e.View()
		s.run(cmd)
	}
	return s
}

func (s *story) step() {
	s.Helper()
	select {
	case msg := <-s.inbox:
		s.running--
		s.send(msg)
	case <-time.After(time.Minute):
		s.Fatalf("still waiting:\n%s", s.screen())
	}
}

// finish waits for all background work.
func (s *story) finish() *story {
	s.Helper()
	for s.running > 0 {
		s.step()
	}
	return s
}

// until takes results until the screen shows text.
func (s *story) until(text string) *story {
	s.Helper()
	for !s.shows(text) && s.running > 0 {
		s.step()
	}
	return s.see(text)
}

func keyNamed(name string) tea.KeyPressMsg {
	codes := map[string]rune{
		"enter":     tea.KeyEnter,
		"esc":       tea.KeyEscape,
		"tab":       tea.KeyTab,
		"backspace": tea.KeyBackspace,
		"pgdown":    tea.KeyPgDown,
		"pgup":      tea.KeyPgUp,
		"down":      tea.KeyDown,
		"up":        tea.KeyUp,
	}
	if name == "space" {
		return tea.KeyPressMsg{Code: tea.KeySpace, Text: " "}
	}
	if code, ok := codes[name]; ok {
		return tea.KeyPressMsg{Code: code}
	}
	for prefix, mod := range map[string]tea.KeyMod{"ctrl+": tea.ModCtrl, "shift+": tea.ModShift} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return tea.KeyPressMsg{Code: keyNamed(rest).Code, Mod: mod}
		}
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// press presses each of some keys, and waits for what it starts.
func (s *story) press(keys string) *story {
	s.Helper()
	for name := range strings.FieldsSeq(keys) {
		s.send(keyNamed(name)).finish()
	}
	return s
}

func (s *story) filter(text string) *story {
	s.Helper()
	return s.press("/ ctrl+u").send(tea.PasteMsg{Content: text}).press("enter")
}

func (s *story) resize(width, height int) *story {
	return s.send(tea.WindowSizeMsg{Width: width, Height: height}).finish()
}

// wait moves the clock on, and delivers the tick that is due.
func (s *story) wait(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s.send(tickMsg{s.e.clock.due})
}

// screen is the frame without colour, in which all meaning must survive.
func (s *story) screen() string { return ansi.Strip(s.e.View().Content) }

var spaces = regexp.MustCompile(` +`)

func (s *story) shows(text string) bool {
	return strings.Contains(spaces.ReplaceAllString(s.screen(), " "), text)
}

// see wants each text on screen. Any run of spaces there counts as one.
func (s *story) see(texts ...string) *story {
	s.Helper()
	for _, text := range texts {
		if !s.shows(text) {
			s.Fatalf("no %q in:\n%s", text, s.screen())
		}
	}
	return s
}

func (s *story) miss(texts ...string) *story {
	s.Helper()
	for _, text := range texts {
		if s.shows(text) {
			s.Fatalf("unwanted %q in:\n%s", text, s.screen())
		}
	}
	return s
}

// inOrder wants texts on successive lines, or further down.
func (s *story) inOrder(texts ...string) *story {
	s.Helper()
	rest := spaces.ReplaceAllString(s.screen(), " ")
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		_, rest, _ = strings.Cut(after, "\n")
		if !found {
			s.Fatalf("%q is missing or out of order in:\n%s", text, s.screen())
		}
	}
	return s
}

func (s *story) sawCopy(texts ...string) *story {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(s.copied, text) {
			s.Fatalf("no %q in what was copied:\n%s", text, s.copied)
		}
	}
	return s
}

// at finds the cell where text starts.
func (s *story) at(text string) (x, y int) {
	s.Helper()
	for y, line := range strings.Split(s.screen(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return s.widths.StringWidth(before), y
		}
	}
	s.Fatalf("no %q in:\n%s", text, s.screen())
	return 0, 0
}

func (s *story) click(text string) *story {
	s.Helper()
	x, y := s.at(text)
	return s.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft}).finish()
}

// fits wants the frame to be exactly as large as the terminal.
func (s *story) fits() {
	s.Helper()
	lines := strings.Split(s.screen(), "\n")
	for _, line := range lines {
		if width := s.widths.StringWidth(line); width != s.e.width || len(lines) != s.e.height {
			s.Fatalf("a line of %d among %d, in a terminal of %dx%d:\n%s",
				width, len(lines), s.e.width, s.e.height, s.screen())
		}
	}
}
