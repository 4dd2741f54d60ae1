package ui

import (
	"strings"
	"testing"

	"driftline/model/compare"
	"driftline/model/report"
)

func TestComparisonsAreListedByWhatTheyCompare(t *testing.T) {
	p := wholeDemo(t)
	s := p.open().press("4").inOrder("billing_old vs billing_new", "legacy.csv vs modern.parquet").
		see("migration/driftline.yaml")
	s.press("enter").see(">~ billing_old vs billing_new").press("r").see(">~ billing_old vs billing_new")
	for sides, want := range map[[2]string]string{
		{"old.sqlite#orders", "postgres://db/shop#orders"}:     "orders",
		{"a.duckdb#orders", "a.duckdb#public.orders_v2"}:       "orders vs public.orders_v2",
		{"mysql://old/shop#*", "postgres://new/shop#public.*"}: "shop vs public.*",
		{"s3://lake/events/*.parquet", "take #2/events.csv"}:   "events/*.parquet vs events.csv",
	} {
		if got := pairName(sides[0], sides[1]); got != want {
			t.Errorf("%q: got %q, want %q", sides, got, want)
		}
	}
	p.write("veridelta_loose.yaml", "source: {path: legacy.csv}\ntarget: {path: modern.parquet}\nprimary_keys: [email]")
	p.write("veridelta_broken.yaml", "source: [")
	s.idle().resize(200, 50).see("modern.parquet (veridelta_loose.yaml)", "(veridelta.yaml)", ". veridelta_broken.yaml")
}

func TestATypeIsCutOnlyWhenThereIsNoRoom(t *testing.T) {
	p := newProject(t)
	const long = "MAP(VARCHAR, MAP(VARCHAR, MAP(VARCHAR, MAP(VARCHAR, DECIMAL(18,2)))))"
	p.sql("a.duckdb", "CREATE TABLE t (a INT, b INT, c "+long+", d INT, e INT)")
	p.record("t", "a.duckdb#t")
	s := p.open()
	for _, size := range [][2]int{{80, 24}, {120, 32}, {200, 50}} {
		s.resize(size[0], size[1]).see("18,").miss("…").fits()
	}
	s.resize(80, 12).press("enter").see("…")
	s.resize(80, 24).miss("…")
}

func TestValuesUseTheRoomOfALargeScreen(t *testing.T) {
	p := newProject(t)
	note := strings.Repeat("a long note ", 5) + "ends"
	p.write("old.csv", "id,note,n\n1,"+note+",1\n")
	p.write("new.csv", "id,note,n\n1,"+note+",2\n")
	p.write("veridelta.yaml", "source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [id]")
	p.open().press("enter").resize(200, 50).see(note).resize(60, 24).see("[1 → 2]").miss(note).fits()
}

func TestColumnsWithNoMismatchGiveWayToRows(t *testing.T) {
	p := newProject(t)
	p.sql("a.duckdb", `CREATE TABLE old AS SELECT i AS id, i AS n, 1 AS c1, 1 AS c2, 1 AS c3, 1 AS c4, 1 AS c5, 1 AS c6
		FROM range(100) t(i); CREATE TABLE new AS SELECT * REPLACE (n + 1 AS n) FROM old;
		COPY old TO 'old.csv'; COPY new TO 'new.csv'`)
	p.write("veridelta.yaml", "source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [id]")
	p.open().press("enter").resize(80, 24).see("[7 → 8]").miss("c2 ·")
}

func TestTheSignOffSaysNotCheckedOnce(t *testing.T) {
	summary := &compare.Summary{Keys: []string{"id"}, NotChecked: []string{"triggers"}}
	m := report.Migration{Tables: []report.Comparison{{Path: "orders", Summary: summary}}}
	s := newProject(t).start(Options{Saved: &report.Report{Migrations: []report.Migration{m}}})
	s.inOrder("Not checked", "* triggers").miss("Not checked:")
}

func TestALargeScreenHasImpactAndHistoryBesideTheSchema(t *testing.T) {
	s := shopProject(t).open().press("j").resize(200, 50)
	_, schema := s.at("─ Schema")
	if _, impact := s.at("─ Impact"); impact != schema {
		t.Errorf("the impact is not beside the schema:\n%s", s.screen())
	}
	s.see("first seen", "decimal([12], 2)").fits()
}

func TestANarrowStatusBarKeepsTheCountsOfTheOpenView(t *testing.T) {
	wholeDemo(t).open().resize(80, 24).press("4 enter").see("4 comparisons differ").press("3").see("1 table is off contract")
}

func TestAPeekSharesTheWidthAmongItsColumns(t *testing.T) {
	p := newProject(t)
	note := strings.Repeat("a long note ", 8) + "ends"
	p.write("notes.csv", "note,author\n"+note+",ada\n")
	s := p.start(Options{Browse: "notes.csv"}).finish().find("notes.csv table").press("enter p")
	s.resize(80, 24).see(`"ada"`).miss(note).resize(200, 50).see(note, `"ada"`).fits()
}
