package ui

import (
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/demo"
	"driftline/ui/internal/keys"
)

// rounds is how long the tests here run. DRIFTLINE_TEST_ROUNDS makes it longer.
func rounds(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("DRIFTLINE_TEST_ROUNDS")); err == nil {
		return n
	}
	return usual
}

// Results arrive between the keys, as they would in a terminal. Run it with -race too.
func TestRandomKeysClicksAndResizes(t *testing.T) {
	var names []string
	for _, binding := range keys.Default() {
		names = append(names, binding.Keys()[0])
	}
	names = append(names, "j", "j", "enter", "enter", "enter", "esc", "esc", "esc", "tab", "tab", "4", "backspace", "!",
		"名", ":", ":", "down")
	names = append(names, "a", "a", "a", "I", "K", "W") // so that much is written
	p, saved := savedDemo(t)
	p.write("veridelta_again.yaml", "source: {path: rates.csv}\ntarget: {path: rates.csv}\nprimary_keys: [currency]\n")
	p.write("driftline.yaml", `{version: 1, source: {type: database, uri: "sqlite://shop.sqlite", table: "*"},
 target: {type: database, uri: "sqlite://copy.sqlite", table: "*"}}`)
	p.sql("copy.sqlite", "CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (-1), (-1), (NULL)")
	guided := p.here()
	guided.Tips = demo.Tips
	steps := 0
	for seed, opts := range []Options{guided, {Saved: saved}, {}} {
		random, s := rand.New(rand.NewPCG(uint64(seed), uint64(rounds(0)))), p.start(opts).withEditor("")
		before := s.files()
		for range rounds(500) {
			x, y := random.IntN(s.e.width+1), random.IntN(s.e.height+1)
			switch roll := random.IntN(100); {
			case roll < 5:
				s.send(tea.WindowSizeMsg{Width: 30 + random.IntN(130), Height: 8 + random.IntN(35)})
			case roll < 9: // among the hints and tips
				s.send(tea.MouseClickMsg{X: x, Y: s.e.height - 1 - 2*random.IntN(2), Button: tea.MouseLeft})
			case roll < 13:
				s.send(tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft})
			case roll < 17:
				s.send(tea.MouseWheelMsg{X: x, Y: y, Button: tea.MouseWheelUp + tea.MouseButton(random.IntN(4))})
			case roll < 19:
				s.wait(time.Duration(random.IntN(90)) * time.Second)
			case roll < 20:
				s.finish()
			case roll < 28:
				s.finish().press([]string{"a", "a", "I", "W"}[random.IntN(4)] + " enter")
			case roll < 29: // where there is drift to accept, since keys often land in the palette or the browser
				s.finish().press("esc esc 1 esc esc n a enter")
			case roll < 32: // record, write a contract or save a comparison, from the Browse view
				s.finish().press("esc esc esc").openSource("shop.sqlite").openSource("copy.sqlite")
				s.press([]string{"a", "j D", "j c enter enter W", "c enter W"}[random.IntN(4)] + " enter enter")
			default:
				s.send(keyNamed(names[random.IntN(len(names))]))
			}
			for len(s.inbox) > 0 {
				s.step()
			}
			s.fits()
			steps = max(steps, len(s.e.steps))
		}
		s.finish().wroteOnlyItsOwn(before)
		t.Logf("%d steps to undo", len(s.e.steps))
		for range s.e.steps {
			s.e.undo()
		}
		s.finish().unchangedSince(before)
	}
	if steps == 0 {
		t.Error("no key changed anything")
	}
}

var ownFile = regexp.MustCompile(`\.driftline(/|$)|driftline[^/]*\.(ya?ml|json)$|` +
	`veridelta[^/]*$|\.odcs\.yaml$|sqlload\.toml$|/models/.*\.yml$`)

// wroteOnlyItsOwn wants every other file, and so each source and xorq catalog, to be as it was.
func (s *story) wroteOnlyItsOwn(before map[string]string) {
	s.Helper()
	now := s.files()
	for path, text := range before {
		if after, isThere := now[path]; !ownFile.MatchString(path) && (!isThere || after != text) {
			s.Errorf("%s was changed", path)
		}
	}
}

func TestWatchingHoldsNothingBack(t *testing.T) {
	p := shopProject(t)
	if server := os.Getenv("DRIFTLINE_TEST_POSTGRES"); server != "" {
		p.record("server", server+"#pg_catalog.pg_am")
	}
	s := p.start(Options{Project: p.discover(), Watch: time.Second}).finish()
	type held struct{ heap, goroutines, files int }
	names := []string{"web.offline", "web.sqlite"}
	after := func(sweeps int) held {
		for i := range sweeps {
			if i%10 == 0 { // so that verdicts change too
				p.must(os.Rename(names[0], names[1]))
				names[0], names[1] = names[1], names[0]
			}
			s.wait(time.Second).finish()
		}
		time.Sleep(50 * time.Millisecond) // connections close after their answers are in
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		files, _ := os.ReadDir("/dev/fd") // sockets too
		return held{int(memory.HeapAlloc), runtime.NumGoroutine(), len(files)}
	}
	sweeps := rounds(60)
	early, late := after(20), after(sweeps)
	t.Logf("after 20 sweeps %+v, after %d more %+v", early, sweeps, late)
	if late.heap > early.heap+512<<10 || late.goroutines > early.goroutines+4 || late.files > early.files+4 {
		t.Error("something grows with each sweep")
	}
}

// The catalog is larger than a batch of results, so checks overlap, and are cancelled half way.
func TestOverlappingChecksEndAsAFreshStartWould(t *testing.T) {
	p := shopProject(t)
	var recordings []string
	for _, name := range []string{"orders", "audit", "customers", "clicks"} {
		text, err := os.ReadFile(".driftline/" + name + ".yaml")
		p.must(err)
		recordings = append(recordings, string(text))
	}
	random := rand.New(rand.NewPCG(1, uint64(rounds(0))))
	rewrite := func(n int) {
		p.write(".driftline/copy_"+strconv.Itoa(n)+".yaml", recordings[random.IntN(len(recordings))])
	}
	const copies = 300
	for n := range copies {
		rewrite(n)
	}
	s, names := p.start(Options{Project: p.discover()}), strings.Fields("R r r F x 1 2 j G g n s i esc")
	for range rounds(60) {
		rewrite(random.IntN(copies))
		_ = os.Remove(".driftline/copy_" + strconv.Itoa(random.IntN(copies)) + ".yaml")
		s.send(keyNamed(names[random.IntN(len(names))]))
		for steps := random.IntN(3); steps > 0 && s.running > 0; steps-- {
			s.step()
		}
	}
	if got, want := s.press("1 R").e.board.Tally, p.open().e.board.Tally; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
