package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"driftline/model/report"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/saved"
)

const usersConfig = "source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [id]\n"

// usersProject has 3,000 rows. Every third differs in balance, every hundredth in the case of its email.
func usersProject(t testing.TB) project {
	p := newProject(t)
	before, after := []string{"id,email,balance,fax"}, []string{"id,email,balance"}
	for id := 1; id <= 3000; id++ {
		email, balance := fmt.Sprintf("u%d@x.io", id), "10.5"
		before = append(before, fmt.Sprintf("%d,%s,%s,none", id, email, balance))
		if id%3 == 0 {
			balance = "10.51"
		}
		if id%100 == 0 {
			email = strings.ToUpper(email)
		}
		after = append(after, fmt.Sprintf("%d,%s,%s", id, email, balance))
	}
	p.write("old.csv", strings.Join(append(before, "4000,gone@x.io,1.5,none\n"), "\n"))
	p.write("new.csv", strings.Join(append(after, "5000,new@x.io,2.5\n"), "\n"))
	p.write("veridelta.yaml", usersConfig+"output_path: out\n")
	return p
}

func TestAComparisonStartsOnRequestAndEveryRowIsReachable(t *testing.T) {
	s := usersProject(t).open().see("[4 Rows]", "starts only when you ask", "exit 1").press("enter")
	s.see("FAIL 34.06% > threshold 0%",
		"old.csv → new.csv key id", "+1 added -1 removed ~1,020 changed", "left out: fax, source only", "exit 3")
	s.see(">balance ■■■■■■■■■■■■■■■■■■■ 1,000 33.32% max delta 0.01",
		"email ■·", "all match with case_insensitive: true", "~ 3 │ [10.5 → 10.51]")
	s.press("tab G").inOrder("~ 3000 │", "- 4000 │", ">+ 5000 │").see("1,022/1,022").press("g pgdown pgdown").miss("…")
	s.press("shift+tab j enter").see("Differing rows in email", "1/30", `["u100@x.io" → "U100@X.IO"]`).press("y").
		sawCopy(`"u100@x.io" -> "U100@X.IO"`)
	s.press("esc tab").see("1/1,022").filter("is:removed").see(">- 4000", "1 of 1,022").filter("col:EMAIL u29").
		see(">~ 2900", "1/1")
	s.filter("zzz").see("0 of 1,022 match; esc clears").filter("col:nope").see("no compared column is called nope").
		press("esc").see("1/1,022")
	if _, err := os.Stat("out"); err == nil {
		t.Error("the explorer wrote the configuration's output_path")
	}
}

func TestExplainCopiesARuleThatClearsWhatItCounted(t *testing.T) {
	s := usersProject(t).open().press("enter j e").see("30 of 30 case_insensitive: true", "rules:").press("y").
		sawCopy("case_insensitive: true")
	s.press("esc").see("~1,020 changed")
	s.write("veridelta.yaml", usersConfig+s.copied)
	s.press("r").see("~1,000 changed").press("e").see("select a column that has mismatches")
}

func TestExplainTakesTheFieldOfAnOpenRow(t *testing.T) {
	usersProject(t).open().press("enter tab").filter("u300@").press("enter e").see("Explain email").press("esc n e").
		see("Explain balance")
}

func TestAPushdownSaysThatItListsOnlyASample(t *testing.T) {
	p := newProject(t)
	p.sql("shop.duckdb", "CREATE TABLE old AS SELECT range AS id, 'a' AS v FROM range(30); "+
		"CREATE TABLE new AS SELECT id, 'b' AS v FROM old WHERE id > 0")
	const config = "source: &shop {type: duckdb, database: shop.duckdb, table: old, pushdown: true}\ntarget: {<<: " +
		"*shop, table: new}\nprimary_keys: [id]\n"
	p.write("veridelta.yaml", config)
	s := p.open().press("enter").see("-1 removed ~29 changed", "compared in the database", "set pushdown_sample_rows").
		miss("report", "e explain")
	s.write("veridelta.yaml", config+"pushdown_sample_rows: 2\n")
	s.press("r tab").see(`~ 2 │ ["a" → "b"]`, "only 2 of 30 were sampled").filter("is:removed").
		see("none among the rows sampled").miss("0 of 30")
}

func TestRowsTellNullFromTextAndShowEveryFieldInFull(t *testing.T) {
	p := newProject(t)
	long := strings.Repeat("word ", 60)
	p.sql("", `COPY (FROM (VALUES (1, NULL, 1.0), (2, 'NULL', 1.0), (3, '`+long+
		`old', 1.0)) t(id, note, cost)) TO 'old.parquet';
		COPY (FROM (VALUES (1, '', 1.5), (2, NULL, 1.0), (3, '`+long+
		`new'||chr(27)||'[2J', 1.0)) t(id, remark, cost)) TO 'new.parquet'`)
	p.write("veridelta.yaml", `{source: {path: old.parquet}, target: {path: new.parquet}, primary_keys: [id],
 rules: [{column_names: [note], rename_to: remark}, {column_names: [cost], absolute_tolerance: 0.75}]}`)
	s := p.open().press("enter").see("paired with note as configured",
		`[NULL → ""]`, `["NULL" → NULL]`, `word old" → …`, `new\x1b[2J"]`)
	s.resize(50, 24).see(`old" → …`, `new`).resize(120, 32)
	s.press("tab enter").see("Row id = 1",
		"~ note [NULL] │ ~ remark [\"\"]", "paired as configured", "rules[1]: absolute_tolerance 0.75")
	if got := strings.Count(s.press("esc G enter").resize(120, 60).screen(), "word"); got < 120 {
		t.Errorf("%d words of 120 in:\n%s", got, s.screen())
	}
}

func TestKeysStayPinnedWhileColumnsScroll(t *testing.T) {
	p := newProject(t)
	header, row := "id", "77"
	for i := range 30 {
		header, row = header+fmt.Sprintf(",column%02d", i), row+",1"
	}
	p.write("old.csv", header+"\n"+row+"\n")
	p.write("new.csv", header+"\n"+row+"2\n")
	p.write("veridelta.yaml", usersConfig)
	s := p.open().press("enter tab").see("id │ column29 │ column00", "›", "~ 77 │ [1 → 12]")
	s.press(strings.Repeat("l ", 29)).see("id ‹ ", "~ 77 ‹ ", "│ column28").press("o").see("29 columns hidden",
		"[1 → 12]")
}

func TestDuplicateKeysAreAnErrorWithExamples(t *testing.T) {
	p := newProject(t)
	p.write("old.csv", "id,v\n71,a\n71,b\n")
	p.write("new.csv", "id,v\n71,a\n")
	p.write("veridelta.yaml", usersConfig)
	p.open().press("enter").see("breaks a requirement", "71", "r retry", "exit 2").miss("PASS")
}

func TestAComparisonShowsProgressAndCanBeCancelled(t *testing.T) {
	p := usersProject(t)
	t.Setenv("TMPDIR", t.TempDir())
	address, accepted := silentServer(t)
	p.write("veridelta_slow.yaml",
		"source: {path: old.csv}\ntarget: {type: database, uri: 'postgres://app@"+address+
			"/shop', table: t}\nprimary_keys: [id]\n")
	s := p.open().press("enter esc j").send(keyNamed("enter"))
	defer (<-accepted).Close()
	s.wait(3*time.Second).see("rows read: source", "3s", "x cancels", "so far").press("x").
		see("starts only when you ask")
	s.e.close()
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

// savedDemo checks the demo as CI would, and reads the report back.
func savedDemo(t testing.TB) (project, *report.Report) {
	p := demoProject(t)
	checked, err := p.app.Check(t.Context(), p.discover(), app.CheckOptions{Rows: true, KeepRows: 100})
	p.must(err)
	var document strings.Builder
	p.must(saved.Write(&document, checked))
	opened, err := saved.Parse([]byte(document.String()), time.Now())
	p.must(err)
	return p, &opened
}

func TestASavedReportOpensOfflineInTheSamePanes(t *testing.T) {
	p, saved := savedDemo(t)
	p.app = nil // any probe would crash
	s := p.start(Options{Saved: saved, Watch: time.Second}).finish().see("saved report, offline",
		"5 drifted", "exit 3").
		miss("r retry", "r recheck", "so far")
	s.filter("revenue").see("- region", "uses region, total").press("H").see("Changed between").press("esc")
	for _, view := range []string{"1", "2", "3", "4"} {
		for _, key := range []string{"r", "R", "F", "w"} {
			s.press(view + " " + key).see("nothing can be rechecked")
		}
	}
	s.press("3").see("type_mismatch").press("4").see("FAIL", "only 100 of 444 were kept").press("e").
		see("this is a saved report")
	s.press("j enter").see(`"User125@example.com"`).press("enter").see("Row user_id = 125").wait(time.Hour).finish()
}

func TestRulesAreTriedOnServersOnlyOnRequest(t *testing.T) {
	server := os.Getenv("DRIFTLINE_TEST_POSTGRES")
	if server == "" {
		t.Skip("DRIFTLINE_TEST_POSTGRES is not set")
	}
	p := newProject(t)
	side := func(value string) string {
		return fmt.Sprintf(`{type: database, uri: %q, query: "SELECT 1 AS id, '%s' AS v"}`, server, value)
	}
	p.write("veridelta.yaml", fmt.Sprintf("{source: %s, target: %s, primary_keys: [id]}", side("a"), side("A")))
	p.open().press("enter").see(`["a" → "A"]`).miss("match with").press("e esc").see("all match with case_insensitive")
}
