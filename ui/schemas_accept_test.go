package ui

import (
	"os"
	"strings"
	"testing"

	"driftline/ui/internal/app"
)

func TestAcceptingDriftRecordsAnEntryAgain(t *testing.T) {
	p := shopProject(t)
	p.write(".driftline/orders.yaml", "# for the dashboard\n"+p.read(".driftline/orders.yaml"))
	p.sql("shop.sqlite", "ALTER TABLE customers ADD fax TEXT")
	s := p.open().filter("orders").see(">~ orders", "a accept drift")
	before := s.files()
	s.press("a").see("- region: string", "+ area: string", "+ fax: string").unchangedSince(before)
	s.press("enter").see(">= orders", "accepted the drift in orders")
	if text := s.read(".driftline/orders.yaml"); !strings.HasPrefix(text, "# for the dashboard\n") {
		t.Error(text)
	}
	s.press("a").see("nothing has drifted").press("u").see(">~ orders").unchangedSince(before)

	s.press("enter a").see("+ area: string").miss("+ fax").press("enter").see("= orders equal", "~ customers changed")
}

func TestAcceptingASourceEditsEachEntryThatReadsIt(t *testing.T) {
	p := shopProject(t)
	p.sql("shop.sqlite", "ALTER TABLE customers ADD fax TEXT")
	s := p.open().press("2").filter("customers")
	before := s.files()
	s.resize(120, 50).press("a").see("+++ .driftline/customers.yaml", "+++ .driftline/orders.yaml").miss("area")
	s.press("enter").see(">= customers").press("u").unchangedSince(before)
}

func TestAcceptingALostTableDeletesAnEntryThatHadNoOther(t *testing.T) {
	s := shopProject(t).open().see(">x audit")
	before := s.files()
	s.press("a").see("this deletes the entry").press("enter").miss("x audit").press("u").see("x audit")
	s.unchangedSince(before).filter("clicks").press("a").see("could not be read")
}

func TestAcceptingANewTableRecordsIt(t *testing.T) {
	p := newProject(t)
	p.sql("shop.sqlite", "CREATE TABLE a (id INTEGER PRIMARY KEY)")
	_, err := p.app.Record(t.Context(), app.RecordRequest{
		Project: ".", Name: "shop", Sources: []string{"shop.sqlite#*"}, NewTables: true, Constraints: true,
	})
	p.must(err)
	p.sql("shop.sqlite", "CREATE TABLE b (sku TEXT NOT NULL)")
	s := p.open().see("exit 3").press("a enter").see("exit 0")
	accepted := s.files()
	s.press("u").record("shop")
	s.unchangedSince(accepted) // as record --update would have it
}

func TestAXorqEntrySaysHowToAcceptItsDrift(t *testing.T) {
	s := demoProject(t).open()
	before := s.files()
	for _, entry := range s.e.board.Entries {
		if !isOwn(entry) && !entry.DBT && entry.Standing.Drifted() {
			s.e.goToEntry(entry.Readings[0])
			s.press("a").see("only reads", "rebase").press("enter esc E").see("not edited").unchangedSince(before)
			return
		}
	}
	t.Fatal("the demo has no xorq entry that drifted")
}

func TestAnEntryThatLinksOutOfTheProjectIsNotWritten(t *testing.T) {
	p, outside := shopProject(t), t.TempDir()+"/stock.yaml"
	p.write(outside, p.read(".driftline/stock.yaml"))
	p.must(os.Remove(".driftline/stock.yaml"))
	p.must(os.Symlink(outside, ".driftline/stock.yaml"))
	before := p.files()
	p.open().filter("stock").press("a").see("outside the project").press("enter").unchangedSince(before)
}

func TestAcceptingADBTSourcePinsIt(t *testing.T) {
	p := dbtProject(t)
	p.sql("shop.duckdb", "ALTER TABLE raw.orders ADD note text")
	s := p.open().see(">~ app.orders")
	before := s.files()
	s.press("a").see("+++ driftline-sources.yml", "+ note: string").press("enter").see("= app.orders")
	s.press("u").see("~ app.orders").unchangedSince(before)
}

func TestAdoptingWritesAContract(t *testing.T) {
	s := demoProject(t).open().press("3").filter("app__orders").see(">DIFF app__orders")
	before := s.read("sqlload.toml")
	s.press("a enter").see(">OK app__orders", "adopted app__orders").press("u").see(">DIFF app__orders")
	if s.read("sqlload.toml") != before {
		t.Error("undoing did not restore the file")
	}
}

func TestAdoptingChangesDBTsYAMLInPlace(t *testing.T) {
	p := dbtProject(t)
	const path = "models/shop.yml"
	before := p.read(path)
	p.sql("shop.duckdb", "ALTER TABLE revenue ALTER total TYPE text; ALTER TABLE revenue RENAME region TO area")
	s := p.open().press("3").filter("revenue").press("a").see("dbt parse").press("enter")
	want := strings.NewReplacer("      - name: region\n        data_type: string\n", "",
		"data_type: bigint\n", "data_type: varchar\n      - name: area\n        data_type: varchar\n").Replace(before)
	if got := s.read(path); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	s.press("a").see("This YAML declares").miss("writes it").press("esc u")

	s.write(path, strings.Replace(before, "data_type: string\n", "data_type: string\n        description: Where\n", 1))
	s.press("a").see("region is left as it is", "+ - name: area")
}

func TestAKeyFileThatTookTheKeysOfUndoAndEditKeepsThem(t *testing.T) {
	p := shopProject(t)
	p.configure("keys.yaml", "half_page_up: u\nexplain: E\nadopt: ctrl+a\n")
	s := p.open().miss("defaults are used").see("ctrl+a accept drift")
	before := s.files()
	s.press("ctrl+a enter").see("accepted the drift").miss("undoes").press("u").miss("undone")
	s.press("E").see("explain is for").press(":").answer("undo the last").unchangedSince(before)
}

func TestAcceptingDeniesDriftOnlyWhereItWasChecked(t *testing.T) {
	s := demoProject(t).open()
	for entry, why := range map[string]string{
		"feed": "could not be read", "clicks": "could not be read", "ledger": "was not checked",
		"customers": "nothing has drifted",
	} {
		s.find(entry + " entry").press("enter a").see(why)
	}
}
