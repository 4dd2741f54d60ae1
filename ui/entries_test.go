package ui

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/report"
	"driftline/ui/internal/app"
)

func TestEntriesAreListedWorstFirstWithEveryVerdict(t *testing.T) {
	s := demoProject(t).open()
	s.inOrder(">x audit table-missing", "~ events changed", "~ orders changed", "~ revenue changed", "~ stock changed",
		"? clicks unreachable", "! feed unreadable", "* ledger unchecked", "= customers equal", "o regions no sources")
	s.see("7/7 sources 5 drifted 1 unreachable 1 unreadable 1 unchecked", "exit 3").miss("so far")
	s.press("j").see("~ device", "~ width [int32] │ ~ width [string]", "│ + touch boolean")
	s.press("G").see("no external sources (1 source stored with the entry)")
	s.filter("ledger").see("It is counted as unchecked, never as equal.")
	s.filter("feed").see("! unreadable", "r retry")
	// Two catalogs spell the path of shop.sqlite differently.
	s.filter("revenue").see("read by 3 entries", "~ revenue changed uses region, total", "~ orders changed use unknown",
		"= orders_v2 equal")
}

func TestADropAndAnAddAreNeverJoined(t *testing.T) {
	s := shopProject(t).open().press("j")
	for _, width := range []int{120, 80, 60} {
		s.resize(width, 32).inOrder("- region string │ ", "│ + area string", "~ total")
		s.see("imal([18], ", "imal([12], ", "1 dropped, 1 added, 1 retyped").miss("string │ + area", "renamed")
	}
	s.resize(59, 32).inOrder("- region string", "+ area string", "- total decimal([18], 2)", "+ total decimal([12], 2)")
	s.resize(39, 32).see("driftline needs 40x10")
}

func TestALostKeyAndANewTableShowBesideTheColumns(t *testing.T) {
	p := newProject(t)
	p.sql("crm.sqlite", "CREATE TABLE client (id INT, mail TEXT); CREATE UNIQUE INDEX one ON client (mail)")
	_, err := p.app.Record(t.Context(), app.RecordRequest{
		Project: ".", Name: "crm", Sources: []string{"crm.sqlite#*"}, Constraints: true, NewTables: true,
	})
	p.must(err)
	p.sql("crm.sqlite", "DROP INDEX one; CREATE TABLE lead (id INT)")
	s := p.open().see("~ * changed", "Tables crm.sqlite#* ", "│ + table lead", "1 added")
	s.press("tab j").inOrder("mail string │ mail string", "- unique key (mail) │").see("1 dropped")
}

func TestAReorderMarksOnlyTheColumnThatMoved(t *testing.T) {
	shopProject(t).open().press("j j").see("^ sku string #1 │ ^ sku string #3", "1 moved").miss("^ shelf",
		"^ held").resize(50, 24).see("#1→#3")
}

func TestUnreadColumnsAreNotDrawnAsDropped(t *testing.T) {
	s := shopProject(t).open().filter("clicks").see("? unreachable", "web.sqlite", "r retry", "url string").
		miss("- url", "dropped")
	s.press("enter enter").see("web.sqlite").press("esc").resize(50, 24).see("? unreachable",
		"url string").miss("- url")
}

func TestNextDifferenceCrossesEntriesAndWraps(t *testing.T) {
	s := shopProject(t).open()
	s.press("n").see(">~ orders changed", "┃>- region").press("n").see("> │ + area").press("n").see(">~ total")
	s.press("n").see(">~ stock", ">^ sku").press("n").see(">? clicks").press("n").see(">x audit", "wrapped around")
	s.press("N N N").see(">~ orders", ">~ total")
}

func TestOnlyDifferencesSaysHowManyAreHidden(t *testing.T) {
	s := shopProject(t).open().press("j o").see("2 hidden", "- region").miss("= customers", "placed_at")
	s.press("o").see("= customers", "placed_at").miss("hidden")
	// What a resize has taken off the screen is restored too.
	s.press("o").resize(80, 24).press("o ]").see("Source 2/2")
	s.resize(120, 32).press("tab").filter("nothing").resize(80, 24).see("no source is shown").press("esc").
		see("Source 2/2")
}

func TestFilters(t *testing.T) {
	s := shopProject(t).open()
	s.filter("ORD").see("~ orders", "= orders_v2", "/ORD", "4 hidden").miss("audit", "stock")
	s.filter("!ord is:changed").see(">~ stock", "1/1")
	s.filter("col:area").see("~ orders", "= orders_v2").miss("stock")
	s.filter("is:failed").see(">? clicks")
	s.filter("nothing").see("0 of 6 match; esc clears").press("esc").see(">x audit", "1/6")
	s.press("j enter").filter("is:added").see("+ area", "4 hidden").miss("- region string")
	if s.press("/ q").quit || !s.press("ctrl+c").quit {
		t.Error("while typing, q is text and ctrl+c quits")
	}
}

func TestRecheckShowsEachChangeAndTheCursorFollowsItsEntry(t *testing.T) {
	s := shopProject(t).open()
	s.sql("shop.sqlite", "CREATE TABLE audit (id INTEGER); ALTER TABLE stock ADD COLUMN bin TEXT")
	s.must(os.Rename("web.offline", "web.sqlite"))
	s.press("r").inOrder("~ orders", "? clicks", ">= audit equal").press("g j").miss("+ bin")
	s.press("F").see("= clicks equal new").miss("+ bin").press("F").see("nothing has failed")
	s.press("R").see(">~ stock", "+ bin")
}

func TestRecheckingOneEntryAnswersAllReadersOfItsSource(t *testing.T) {
	s := shopProject(t).open().press("j")
	s.sql("shop.sqlite", "ALTER TABLE orders DROP COLUMN placed_at")
	s.press("r").see("~ orders_v2 changed new")
}

func TestRecheckRereadsTheCatalog(t *testing.T) {
	s := shopProject(t).open().press("j")
	s.record("orders")
	s.record("fresh", "shop.sqlite#stock")
	s.must(os.Remove(".driftline/audit.yaml"))
	s.write(".driftline/clicks.yaml", "version: [")
	s.press("r").see(">= orders equal", "= fresh equal").miss("audit", "- region")
	s.press("R").see("! clicks unreadable")
}

func TestWatchFlagsANewVerdictUntilItIsVisited(t *testing.T) {
	p := shopProject(t)
	s := p.start(Options{Project: p.discover(), Watch: time.Minute}).finish().see("watch 60s")
	s.must(os.Rename("web.offline", "web.sqlite"))
	s.wait(59 * time.Second).finish().see("? clicks")
	s.wait(time.Second).finish().see("= clicks equal new")
	s.press("j j j").see(">= clicks equal").miss("new")
	s.must(os.Rename("web.sqlite", "web.offline"))
	s.press("w").miss("watch 60s").wait(time.Hour).finish().see("= clicks")
}

// silentServer accepts connections and never answers. It reports each on the channel.
func silentServer(t *testing.T) (address string, accepted <-chan net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	conns := make(chan net.Conn, 100)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conns <- conn
		}
	}()
	return listener.Addr().String(), conns
}

func serverEntry(address string) string {
	return "version: 1\nsources:\n  - source: {type: database, uri: 'postgres://app:${SHOP_PASSWORD}@" + address +
		"/shop', table: t}\n    columns: {id: int64}\n"
}

func TestASlowProbeShowsItsTimeStopsNothingAndCanBeCancelled(t *testing.T) {
	p := shopProject(t)
	t.Setenv("SHOP_PASSWORD", "hunter2")
	address, accepted := silentServer(t)
	p.write(".driftline/a_slow.yaml", serverEntry(address))
	s := p.start(Options{Project: p.discover(), Watch: time.Second}).until("5/6 sources")
	defer (<-accepted).Close()
	s.wait(7*time.Second).inOrder(">. a_slow pending", "x audit", "? clicks", "= customers", "~ orders").see("7s",
		"checking", "id int64", "exit 3 so far")
	s.wait(time.Minute)
	if len(accepted) > 0 {
		t.Error("the watch began a sweep during another")
	}
	s.send(keyNamed("w")).press("x").see("cancelled", "exit 3 so far").filter("slow").see("not checked").miss("hunter2")
}

func TestAnErrorShowsNoSecret(t *testing.T) {
	p := newProject(t)
	t.Setenv("SHOP_PASSWORD", "hunter2")
	address, accepted := silentServer(t)
	go func() {
		for conn := range accepted {
			conn.Close()
		}
	}()
	p.write(".driftline/db.yaml", serverEntry(address))
	s := p.open().see("? unreachable", "exit 2").miss("hunter2").press("Y enter enter").miss("hunter2")
	if strings.Contains(s.copied, "hunter2") {
		t.Error("the password was copied")
	}
}

func TestSourcesViewListsEachSourceOnceWithItsReaders(t *testing.T) {
	p := shopProject(t)
	text, err := os.ReadFile(".driftline/orders.yaml")
	p.must(err)
	p.write(".driftline/revenue.yaml",
		strings.Replace(string(text), "    columns:", "    uses: [id, total]\n    columns:", 1))
	s := p.open().press("2 j").see("2/5",
		"read by 3 entries", ">~ orders changed use unknown", "~ revenue changed uses total ", "- region")
	s.press("] ]").see(">= orders_v2 equal").miss("- region", "safe")
	s.press("i j enter").see("[1 Entries]", ">~ revenue changed")
}

func TestOneDialogGivesWayToAnother(t *testing.T) {
	s := shopProject(t).open().press("j i H").see("Changed between").press("i").miss("Changed between").see("esc back")
	s.press("i").miss("esc back").press("i e").see("explain is for a column, in the Rows view")
}

func TestAnEntrysSourcesAreSteppedThroughWhenStacked(t *testing.T) {
	s := shopProject(t).open().resize(80, 24).press("j").see("Source 1/2 orders · changed · read by 2")
	s.press("]").see("Source 2/2 customers · equal", "name string").press("[").see("- region")
}

// grownTable has a table that was recorded with only its id, and the request under which its history is kept.
func grownTable(t *testing.T, columns string) (project, []model.Request) {
	p := newProject(t)
	p.sql("shop.sqlite", "CREATE TABLE t ("+columns+")")
	p.write(".driftline/t.yaml", "version: 1\nsources:\n  - source: {type: database, uri: "+
		"'sqlite://shop.sqlite', table: t}\n    columns: {id: int64}\n")
	own, err := catalog.Open(".")
	p.must(err)
	return p, []model.Request{own.Entry("t").Recordings[0].Request}
}

func TestHistoryGivesAgesAnIntervalAndComparesAnyTwo(t *testing.T) {
	p, request := grownTable(t, "id INTEGER, a TEXT, b TEXT")
	columns := model.Schema{
		{Name: "id", Type: model.Type{Kind: model.Int64}},
		{Name: "a", Type: model.Type{Kind: model.String}},
	}
	equal, changed := time.Now().Add(-100*time.Hour), time.Now().Add(-73*time.Hour)
	p.must(p.history.Append(t.Context(), request, []model.Observation{{Schema: columns[:1], At: equal}}))
	p.must(p.history.Append(t.Context(), request, []model.Observation{{Schema: columns, At: changed}}))

	const minute = "2006-01-02 15:04"
	s := p.open().see("~ t changed 3d").inOrder("first seen changed +a +b", "first seen changed +a ", "last seen equal")
	s.press("H").see("Changed between "+equal.Format(minute)+" and "+changed.Format(minute), "+ b string", "1 added")
	s.press("j j enter g").see("base", "+ a string", "+ b string", "2 added").press("esc").miss("Changed between")
}

func TestHistoryStillSaysWhenOnceTheDriftIsAccepted(t *testing.T) {
	p, request := grownTable(t, "id INTEGER, a TEXT")
	seen := func(hoursAgo time.Duration, schema ...model.Column) string {
		at := time.Now().Add(-hoursAgo * time.Hour)
		p.must(p.history.Append(t.Context(), request, []model.Observation{{Schema: schema, At: at}}))
		return at.Format("2006-01-02 15:04")
	}
	id := model.Column{Name: "id", Type: model.Type{Kind: model.Int64}}
	seen(200, id)
	before, after := seen(100, id), seen(73, id, model.Column{Name: "a", Type: model.Type{Kind: model.String}})

	s := p.open().inOrder(after+" first seen changed +a", before+" last seen equal")
	s.press("a enter").inOrder(after+" first seen equal", before+" last seen with other columns -a")
	p.sql("shop.sqlite", "ALTER TABLE t ADD b TEXT")
	s.press("r").inOrder("first seen changed +b", "last seen equal", before+" last seen with other columns")
}

func TestALongSchemaOpensAtItsFirstDifferenceAndKeepsItsPlace(t *testing.T) {
	p := newProject(t)
	var columns []string
	for i := range 300 {
		columns = append(columns, fmt.Sprintf("c%03d TEXT", i))
	}
	p.sql("wide.sqlite", "CREATE TABLE wide ("+strings.Join(columns, ", ")+")")
	p.record("wide", "wide.sqlite#wide")
	p.sql("wide.sqlite", "ALTER TABLE wide DROP COLUMN c200")
	s := p.open().see("- c200").press("enter ctrl+d g j").filter("c0").see("> c001")
	s.resize(50, 12).see("> c001", "/c0").resize(20, 5).resize(140, 50).see("> c001", "/c0").press("r").see("> c001")
	s.press("esc G +").see("> c299").miss("─ Entries").press("+").see("─ Entries")
}

func TestSortKeepsTheSelection(t *testing.T) {
	shopProject(t).open().press("j s").see("sorted by name").inOrder("x audit", "? clicks", "= customers", ">~ orders")
}

func TestCopy(t *testing.T) {
	s := shopProject(t).open().press("j y").sawCopy("orders").see("copied orders")
	s.press("n n n y").sawCopy("total decimal(18, 2) -> decimal(12, 2)")
	s.press("Y").sawCopy("### Entries", `| orders\_v2 | equal |`, "| column | recorded | live | change |",
		"| region | string |  | dropped |", "| area |  | string | added |")
}

func TestTheExitCodeIsThatOfCheck(t *testing.T) {
	p := shopProject(t)
	agree := func(policy report.Policy, want int) {
		t.Helper()
		checked, err := p.app.Check(t.Context(), p.discover(), app.CheckOptions{Policy: policy})
		p.must(err)
		if checked.ExitCode() != want {
			t.Fatalf("check exits %d, want %d", checked.ExitCode(), want)
		}
		p.start(Options{Project: p.discover(), Policy: policy}).finish().see(fmt.Sprint("exit ", want)).miss("so far")
	}
	agree(report.Policy{}, 3)
	p.record("orders")
	p.record("stock")
	p.must(os.Remove(".driftline/audit.yaml"))
	agree(report.Policy{}, 2)
	p.must(os.Rename("web.offline", "web.sqlite"))
	p.sql("shop.sqlite", "ALTER TABLE stock ADD COLUMN bin TEXT")
	agree(report.Policy{}, 3)
	agree(report.Policy{AllowAdded: true}, 0)
}

func TestFirstRunSaysWhereItLookedAndWhatToTry(t *testing.T) {
	s := newProject(t).open().see("Nothing to check here yet",
		".driftline/", "sqlload.toml", "driftline demo", "driftline diff", "exit 1").miss("recheck")
	s.press("3").see("No sqlload.toml here").press("4").see("No driftline.yaml or veridelta.yaml here")
}

func TestACatalogThatWillNotOpenIsListed(t *testing.T) {
	p := shopProject(t)
	found := p.discover()
	found.Catalogs = append(found.Catalogs, "gone")
	p.start(Options{Project: found}).finish().see("~ orders").filter("gone").see("! gone unreadable",
		"Catalog not found")
}
