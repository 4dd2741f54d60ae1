package ui

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/launch"
)

const shopTables = `
	CREATE TABLE customers (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE);
	CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER REFERENCES customers (id), note TEXT);
	CREATE VIEW totals AS SELECT customer, count(*) AS n FROM orders GROUP BY 1;
	INSERT INTO customers VALUES (1, 'al@x.io'), (2, 'bo@x.io');
	INSERT INTO orders VALUES (10, 1, 'NULL'), (11, 2, NULL), (12, 2, '');`

// twoShops has one shop in SQLite and in DuckDB, where one order has another note.
func twoShops(t testing.TB) project {
	p := newProject(t)
	p.sql("old.sqlite", shopTables)
	p.sql("new.duckdb", shopTables+"UPDATE orders SET note = 'rush' WHERE id = 12")
	return p
}

// browse starts the explorer as `driftline LOCATOR` does.
func (p project) browse(locator string) *story {
	return p.explore(Options{Browse: locator})
}

// explore starts the explorer on the working folder, and has it find the files that are written there.
func (p project) explore(opts Options) *story {
	opts.Project, opts.Discover = p.discover(), func() (catalog.Project, error) { return catalog.Discover(".") }
	return p.start(opts).finish()
}

func (s *story) openSource(locator string) *story {
	s.Helper()
	return s.press("O").answer(locator)
}

func TestADatabaseListsItsTablesColumnsAndKeys(t *testing.T) {
	p := twoShops(t)
	for _, file := range []string{"old.sqlite", "new.duckdb"} {
		s := p.browse(file).see("[5 Browse]", "2 tables, 1 view").inOrder("- "+file, "[ ] customers", "[ ] orders")
		s.press("j").see("id INTEGER primary key", "unique key, not null", "unique key (email)").miss("al@x.io")
		s.press("j").see("foreign key (customer) references customers (id)")
		s.filter("col:email").see("[ ] customers").miss("[ ] orders")
		p.browse(file + "#orders").see("> [ ] orders")
		p.browse(file+"#odrers").see("lists no table odrers", "failed")
	}
}

func TestPeekShowsTheFirstRowsAndHoldsNothing(t *testing.T) {
	p := twoShops(t)
	for _, file := range []string{"old.sqlite", "new.duckdb"} {
		s := p.browse(file+"#orders").press("p").see("First rows", "3 rows").
			inOrder(`10 │ 1 │ "NULL"`, "11 │ 2 │ NULL")
		s.press("l l y").sawCopy(`"NULL"`).press("j enter").inOrder("id 11", "customer 2", "note NULL").press("esc p")
		p.sql(file, `CREATE TABLE many AS
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500) SELECT i FROM n`)
		s.miss("First rows", "many").press("r").see("> [ ] orders").filter("many").press("p").see("100 rows")
	}
}

func TestAFolderListsItsDataAndOpensItsDatabases(t *testing.T) {
	p := newProject(t)
	p.write("data/rates.csv", "currency,rate\nEUR,1.5\n")
	p.write("data/broken.parquet", "no")
	p.write("data/events/day=1/a.ndjson", `{"id": 1}`)
	p.write("data/events/day=2/a.ndjson", `{"id": 2}`)
	p.write("data/notes.txt", "")
	p.write("data/.hidden/x.csv", "a\n")
	p.sql("data/shop.sqlite", shopTables)
	s := p.browse("data")
	s.inOrder("- data/ 4", "[ ] broken.parquet", "[ ] events", "[ ] rates.csv", "shop.sqlite database").
		miss("notes.txt", "x.csv", "day=1")
	s.press("j").see("unreadable", "r retry").press("j p").inOrder("1 │ 1", "2 │ 2").press("esc")
	s.press("j").see("data/rates.csv", "rate float64").press("j enter").see("- data/shop.sqlite", "[ ] customers")

	t.Chdir("data")
	p.open().see("[5 Browse]", "[ ] rates.csv")
}

func TestMarkedTablesAreRecordedAndThatCanBeUndone(t *testing.T) {
	p := twoShops(t)
	s, before := p.browse("old.sqlite"), p.files()
	s.press("*").see("3 tables marked").press("*").miss("tables marked")
	s.filter("t").press("* esc").see("[x] customers", "[ ] orders", "[x] totals").press("g space space").miss("[x]")
	s.press("j space space").see("2 tables marked").press("a").see("> old").press("enter").
		see("+++", "table: customers", "table: orders").miss("table: totals").unchangedSince(before)
	s.press("enter").see("recorded 2 tables as old").miss("[x]").press("1").see("= old equal", "exit 0")

	s.press("5 G k").filter("totals").press("a").answer("old").see("exists").answer("a/b").see("cannot start")
	s.answer("totals").press("enter 1").see("= totals equal")
	s.press("u u").unchangedSince(before).miss("= old")

	s = p.explore(Options{Browse: "old.sqlite", ReadOnly: true})
	s.press("a enter").see("nothing is written").press("enter").unchangedSince(before)
}

func TestTwoTablesAreComparedByTheKeyThatIsPicked(t *testing.T) {
	p := twoShops(t)
	s := p.browse("old.sqlite#totals").press("g c").see("nothing is open to compare it with")
	s.openSource("'new.duckdb'").press("g j j c").inOrder(">orders new.duckdb", "customers").press("enter")
	s.inOrder("as diff finds it", "[ ] id primary key", "[ ] customer", "no key").press("enter").
		see("[4 Rows]", "key id", `["" → "rush"]`)
	s.press("5 c enter j j space k space enter").see("key customer, id", "rush")
	s.press("5 c enter G enter").see("+1 added", "-1 removed")

	p.write("emails.csv", "EMAIL,id\nal@x.io,1\nbo@x.io,2\n")
	s.openSource("emails.csv").press("space g j space c").see("Key", "email unique key").
		filter("email").press("enter").see("key email", "PASS")
}

func TestTwoSchemasAreComparedAsAMigration(t *testing.T) {
	p := twoShops(t)
	p.sql("new.duckdb", `CREATE SCHEMA "next one"; CREATE TABLE "next one".customers AS FROM customers`)
	s := p.browse("old.sqlite").openSource("new.duckdb").inOrder("- main 3", "- next one 1")
	s.press("g c").filter("main").press("enter").see("[4 Rows]", "~ orders", "= customers", "2/2 tables")
	s.press("5 c").filter("next").press("enter").see("orders", "1 on one side only")
}

func TestAnEmptyFolderOffersWhatToOpen(t *testing.T) {
	p := newProject(t)
	elsewhere := filepath.Join(t.TempDir(), "shop.sqlite")
	p.sql(elsewhere, shopTables)
	var next launch.Next
	start := func() *story {
		return p.explore(Options{Next: func(chosen launch.Next) { next = chosen }})
	}
	s := start().see("[5 Browse]", "Nothing to check here yet").miss("recent")
	s.press("enter").answer("gone.sqlite").see("cannot list the tables")
	s.press("O").see("> gone.sqlite").answer(elsewhere)
	s.see("[ ] orders").miss("gone.sqlite")

	if s = start().see("recent").press("j enter"); !s.quit || !next.Demo {
		t.Errorf("the demo was not asked for: %+v", next)
	}
	start().press("G enter").see("[ ] orders")

	p.app = app.NewWithHistory(probe.Options{}, "")
	p.write("a.csv", "id\n1\n")
	start().miss("recent").openSource("a.csv")
	if text := p.read(filepath.Join(filepath.Dir(string(p.history)), "recent.json")); strings.Contains(text, "a.csv") {
		t.Errorf("with no history, the recent sources became %s", text)
	}
}

func TestTheFirstListOfRecentSourcesOpensAndALaterOneIsLeftAlone(t *testing.T) {
	sample, err := os.ReadFile("../testdata/formats/recent-v1.json")
	p := twoShops(t)
	p.must(err)
	path := filepath.Join(filepath.Dir(string(p.history)), "recent.json")
	p.write(path, string(sample))
	s := p.browse("old.sqlite").inOrder("postgres://db/shop recent", "sqlite#orders recent")
	s.filter("postgres").press("enter").see("POSTGRES_DB_SHOP_PASSWORD", "is not set").press("z z z").see("> ***")
	var list struct{ Sources []string }
	p.must(json.Unmarshal([]byte(p.read(path)), &list))
	if len(list.Sources) != 3 || !filepath.IsAbs(list.Sources[0]) || filepath.Base(list.Sources[0]) != "old.sqlite" {
		t.Errorf("got %q", list.Sources)
	}

	const later = `{"version": 2, "sources": {}}`
	p.write(path, later)
	if p.browse("new.duckdb").see("[ ] orders", "version 2"); p.read(path) != later {
		t.Errorf("a later list became %s", p.read(path))
	}
}

func TestASubfolderOfADBTProjectOffersTheProject(t *testing.T) {
	p := newProject(t)
	p.write("jaffle/dbt_project.yml", "name: jaffle\n")
	p.write("jaffle/seeds/raw/rates.csv", "id\n1\n")
	t.Chdir("jaffle/seeds/raw")
	var next launch.Next
	s := p.explore(Options{Next: func(chosen launch.Next) { next = chosen }})
	if s.see(">+ The dbt project jaffle", "The data in this folder").press("enter"); !s.quit || next.Path != "../.." {
		t.Errorf("got %+v", next)
	}
}

func TestAComparisonFromTheBrowserIsSavedAndListedOnce(t *testing.T) {
	p := twoShops(t)
	s := p.browse("old.sqlite").openSource("new.duckdb").press("g j j c enter enter").see("rush", "exit 3 if saved")
	s.press("W enter enter").see("Saved as").miss("if saved").wait(time.Minute).finish()
	if text := p.read("driftline.yaml"); len(s.e.rows.top) != 1 || !strings.Contains(text, "new.duckdb") {
		t.Errorf("%d rows list this:\n%s", len(s.e.rows.top), text)
	}
	s.press("5 k c enter enter W").see("> customers.driftline.yaml")
}

func TestASavedComparisonThatIsThenEditedGetsItsOwnRow(t *testing.T) {
	p := twoShops(t)
	s := p.browse("old.sqlite").openSource("new.duckdb").press("g j j c enter enter E").see("W saves it")
	s.press("W enter enter").wait(time.Minute).finish()
	p.write("driftline.yaml", p.read("driftline.yaml")+"threshold: 0.9\n")
	s.withEditor("").press("E").see("PASS", "threshold 90%").miss("Saved as")
	if len(s.e.rows.top) != 2 {
		t.Errorf("%d comparisons are listed", len(s.e.rows.top))
	}
}

// What diff prints and exits by is what its command line named.
func TestAComparisonFromTheBrowserIsNotTheResultOfDiff(t *testing.T) {
	p := twoShops(t)
	var results []string
	s := p.explore(Options{OnCompared: func(result report.Comparison) { results = append(results, result.Path) }})
	s.openSource("old.sqlite").openSource("new.duckdb").press("c enter").see("2/2 tables")
	if s.press("5 j c enter enter").see("PASS"); results != nil {
		t.Errorf("diff was told of %v", results)
	}
}

func TestRandomKeysInTheBrowser(t *testing.T) {
	p := twoShops(t)
	p.write("data/名.csv", "id,note\n10,\x1b[31m\n")
	p.write("data/empty.csv", "id\n")
	p.write("data/broken.parquet", "no")
	s := p.explore(Options{Browse: "old.sqlite"})
	before := s.files()
	names := strings.Fields(`j j j k g G l h tab 5 5 5 enter enter enter enter esc esc
		space space * p p c c a r x o + / y Y : W u`)
	sources := []string{"new.duckdb", "data", "old.sqlite#orders", "gone.csv", "${UNSET_PATH}", "nosuch://app:pw@db"}
	random := rand.New(rand.NewPCG(7, uint64(rounds(0))))
	for range rounds(400) {
		switch roll := random.IntN(100); {
		case roll < 5:
			s.send(tea.WindowSizeMsg{Width: 30 + random.IntN(170), Height: 8 + random.IntN(40)})
		case roll < 10:
			s.send(tea.MouseClickMsg{X: random.IntN(s.e.width), Y: random.IntN(s.e.height), Button: tea.MouseLeft})
		case roll < 14:
			s.press("esc esc esc").openSource(sources[random.IntN(len(sources))])
		case roll < 24:
			s.finish()
		default:
			// A slash that is typed as a source would name a folder outside the project.
			if name := names[random.IntN(len(names))]; s.e.openField() == nil || name != "/" {
				s.send(keyNamed(name))
			}
		}
		for len(s.inbox) > 0 {
			s.step()
		}
		s.fits()
		s.miss(":pw@")
	}
	for range s.finish().e.steps {
		s.e.undo()
	}
	s.finish().unchangedSince(before)
}

func TestALongTypeIsWrappedWhileThereIsRoom(t *testing.T) {
	p := newProject(t)
	p.sql("a.duckdb", `CREATE TABLE t (device STRUCT(operating_system TEXT, screen_width_in_pixels INT,
		screen_height_in_pixels INT, has_touch BOOLEAN), id INT PRIMARY KEY)`)
	s := p.browse("a.duckdb#t").resize(80, 24).see("has_touch", "primary key").miss("…")
	s.press("enter G enter").see("id", "INTEGER").press("esc").resize(50, 10).fits()
}

func TestADBTProjectBelowIsOfferedByItsOwnName(t *testing.T) {
	p := twoShops(t)
	p.write("jaffle/dbt_project.yml", "name: jaffle\n")
	p.write("jaffle/target/manifest.json", `{"metadata": {"dbt_schema_version": "v12"}}`)
	s := p.start(Options{Browse: ".", Next: func(launch.Next) {}}).finish()
	s.see("The dbt project jaffle", "old.sqlite").miss("manifest")
}
