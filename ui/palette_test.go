package ui

import (
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"driftline/ui/internal/demo"
	"driftline/ui/internal/keys"
)

// find opens the palette, and types a query.
func (s *story) find(query string) *story {
	s.Helper()
	return s.press(":").send(tea.PasteMsg{Content: query})
}

func TestThePaletteRunsAnyAction(t *testing.T) {
	s := shopProject(t).open().press(":").inOrder("> next difference", "only differences", "recheck")
	s.press("o n l y").see("> only differences").miss("next difference").press("enter").see("2 hidden")
	s.find("who reads").see("> impact").press("enter").see("━ Impact")
	s.press("esc").find("explain").see("for a column, in the Rows view").press("enter").see("explain is for a column")
	s.find("light").press("enter").see("theme light")
	s.find("zzz").see("nothing has those letters").press("enter").see(": zzz").press("esc").miss(": zzz")
	for _, binding := range keys.Default() {
		if name := strings.ReplaceAll(string(binding.Action), "_", " "); name != "palette" && name != "force quit" {
			s.find(name).see("> " + name).press("esc")
		}
	}
	if s.press(": q"); s.quit {
		t.Error("q is only typed")
	}
	if s.press("enter"); !s.quit {
		t.Error(":q should quit")
	}
}

func TestThePaletteGoesToAnyItem(t *testing.T) {
	s := wholeDemo(t).open().filter("audit")
	s.find("stck").see(">~ stock entry", "~ stock source").press("enter").see("[1 Entries]", ">~ stock", "^ sku")
	s.find("stock").press("down enter").see("[2 Sources]", ">~ stock")
	s.find("app__cust").press("enter").see("[3 Contracts]", ">OK app__customers")
	s.find("crm").see("entry, dbt source").press("enter").see("[1 Entries]", "pricing_board breaks")
	s.find("billing").press("enter").see("[4 Rows]", "not run").press("enter")
	s.press("1").find("invoices").click("~ invoices").see("[4 Rows]", "rounded to 2 decimal places")
}

func TestThePaletteFindsWhatTheBrowserLists(t *testing.T) {
	s := shopProject(t).start(Options{Browse: "."}).finish().press("1")
	s.find("shop.sq browse").press("enter").see("[5 Browse]").press("enter 1")
	s.find("stock table").press("enter").see("[5 Browse]", "shelf")
}

func TestThePaletteOutlivesAnItem(t *testing.T) {
	p := shopProject(t)
	s := p.open()
	p.must(os.Remove(".driftline/customers.yaml"))
	s.send(keyNamed("R")).send(keyNamed(":")).send(tea.PasteMsg{Content: "customers"}).finish()
	s.press("enter").see("no longer listed")
}

func TestThePaletteShowsUsersTextAsText(t *testing.T) {
	p := newProject(t)
	p.sql("odd.sqlite", "CREATE TABLE \"t\x1b]0;x\a名\" (a TEXT)")
	p.record("odd", "odd.sqlite#*")
	s := p.open().find("x1b名").see(`t\x1b]0;x\a名`)
	if s.fits(); strings.ContainsAny(styleCodes.ReplaceAllString(s.e.View().Content, ""), "\x1b\a") {
		t.Error("raw text is on screen")
	}
	if x, y := s.at(": x1b"); s.e.View().Cursor.X != x+len(": x1b")+2 || s.e.View().Cursor.Y != y {
		t.Errorf("the cursor is at %+v", s.e.View().Cursor.Position)
	}
}

func TestHelpListsWhatWorksHereAndRunsIt(t *testing.T) {
	s := shopProject(t).open().press("j ?").inOrder("Works here", ">n next difference", "o only differences")
	s.filter("only").press("enter").miss("Works here").see("2 hidden")
	s.press("? o").miss("Works here", "2 hidden")
	s.press("?").click("when it changed").see("━ History").miss("Works here")
	s.press("?").inOrder("Works here", "esc").press("esc esc")
	s.press("? tab").filter("Sources view").press("enter").see("[2 Sources]")
	for _, size := range [][2]int{{80, 24}, {50, 20}} {
		s.resize(size[0], size[1]).press("?").see("Works here", "Other keys", "Legend").press("?")
	}
}

func TestHintsCanBeClicked(t *testing.T) {
	p := shopProject(t)
	s := p.open().click("only diffs").see("2 hidden").click("? help").see("Works here").click("esc back")
	s.click(": find").see("enter choose").click("esc close").miss("enter choose")
	s.click("clicks").see("1 unreachable").miss("no differences")
	p.must(os.Rename("web.offline", "web.sqlite"))
	s.click("r retry").miss("1 unreachable")
	if s.click("q quit"); !s.quit {
		t.Error("the hint did not quit")
	}
}

func TestAKeyFileMayHoldThePalettesKey(t *testing.T) {
	p := shopProject(t)
	p.configure("keys.yaml", `filter: ":"`)
	s := p.open().miss(": find", "defaults are used").press(": s t o enter").see("/sto")
	s.press("esc ? tab : p a l enter enter").see("Find an action or an item")
}

func TestEntriesAndSourcesSayHowTheyDiffer(t *testing.T) {
	s := shopProject(t).open().see("Each recording, against its live tables")
	s.press("2").see("Each live table once").resize(80, 24).see("Sources live tables")
	s.press("1").see("Entries as recorded")
}

func TestTheDemoOpensOnItsBestScreenAndSaysWhatToTry(t *testing.T) {
	p := wholeDemo(t)
	s := p.start(Options{Project: p.discover(), FirstEntry: demo.FirstEntry, Tips: demo.Tips}).finish()
	s.see(">~ orders", "- region", "+ area", "uses region", "first seen", "Try i shows who else")
	s.press("5").see("[5 Browse]", "Try :").press("1") // i and n do nothing there
	s.resize(80, 24).click("shows who else").see("━ Impact", "Try n").press("esc 3")
	for _, tip := range demo.Tips {
		if tip.Action != keys.Impact && tip.Action != keys.Contracts {
			s.press("1").see(tip.Words).press(s.e.key(tip.Action) + " esc").fits()
		}
	}
	s.miss("Try ")
	s.resize(120, 32).find("crm").press("enter").see("pricing_board breaks").miss("growth_report", "is older than")
}

func TestEnlargingTheImpactTreeShowsItOnce(t *testing.T) {
	s := wholeDemo(t).open().find("crm").press("enter i")
	for _, size := range [][2]int{{80, 24}, {120, 32}, {200, 50}} {
		if screen := s.resize(size[0], size[1]).screen(); strings.Count(screen, "Impact") != 1 ||
			strings.Count(screen, "pricing_board") != 1 {
			t.Errorf("the tree shows twice:\n%s", screen)
		}
	}
}
