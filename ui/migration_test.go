package ui

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/saved"
)

const migrationFile = `version: 1
source: {type: database, uri: "sqlite://old.sqlite", table: "*"}
target: {type: database, uri: "sqlite://new.sqlite", table: "*"}
`

// migratedProject has a table that matches, one that was cut short, one that lost its default, and one that is missing.
func migratedProject(t testing.TB) project {
	p := newProject(t)
	p.sql("old.sqlite", `CREATE TABLE album (id INTEGER PRIMARY KEY, title TEXT); INSERT INTO album VALUES (1, 'a');
		CREATE TABLE track (id INTEGER PRIMARY KEY, name VARCHAR(20));
		INSERT INTO track VALUES (1, 'Overture'), (2, 'Intermezzo'), (3, 'Coda'), (4, 'Nocturne');
		CREATE TABLE play (id INTEGER PRIMARY KEY, times INTEGER DEFAULT 1); CREATE TABLE notes (line TEXT)`)
	p.sql("new.sqlite", `CREATE TABLE album (id INTEGER PRIMARY KEY, title TEXT); INSERT INTO album VALUES (1, 'a');
		CREATE TABLE track (id INTEGER PRIMARY KEY, name VARCHAR(5));
		INSERT INTO track VALUES (1, 'Overt'), (2, 'Inter'), (3, 'Coda'), (4, 'Noctu');
		CREATE TABLE play (id INTEGER PRIMARY KEY, times INTEGER)`)
	p.write("driftline.yaml", migrationFile+"strict: false\n")
	return p
}

func (p project) planMigration() *app.MigrationPlan {
	p.Helper()
	file, err := catalog.Project{}.ReadComparison("driftline.yaml")
	p.must(err)
	plan, err := p.app.PlanMigration(p.Context(), *file.Migration)
	p.must(err)
	return &plan
}

func (s *story) seeTheMigration() *story {
	s.Helper()
	s.inOrder("2/4 equal", "x notes source only", "~ track 3 differ", "* play 1 loss", "= album equal")
	return s.inOrder("FAIL 1 table differs", "4 tables: 2 match", "Causes", "3 track.name truncated", "Structure",
		"- Default lost: times (1), in play", "Not checked", "* Tables only in the source: notes")
}

func TestAMigrationShowsItsProgressAndThenItsSignOff(t *testing.T) {
	p := migratedProject(t)
	var told []string
	tell := func(table report.Comparison) { told = append(told, table.Path) }
	s := p.start(Options{Migration: p.planMigration(), OnCompared: tell})
	s.see("0 of 3 tables", "now album, play", "track queued").miss("FAIL", "Incomplete")
	s.finish().seeTheMigration().see("3/3 tables 1 differs 1 on one side only 1 lost structure")
	if len(told) != 3 {
		t.Errorf("told of %q", told)
	}
	s.press("j").see("only the source has a table of this name").press("r").see("there is nothing to run")
	s.press("j enter").see(`["Overture" → "Overt"]`, "~ name: truncated", "- Type narrowed: name").miss("album")
	s.press("esc j").see("PASS what was compared matches; 1 default lost", "- default (times) 1", "default lost")
	s.filter("is:lost").see("track", "play").miss("album").press("esc")

	s.sql("new.sqlite", "ALTER TABLE play DROP times; ALTER TABLE play ADD times INTEGER DEFAULT 1")
	s.press("r").see("= play equal", "PASS every row matches").press("g").miss("Default lost")
}

func TestACancelledMigrationIsIncompleteUntilItRunsAgain(t *testing.T) {
	p := migratedProject(t)
	s := p.start(Options{Migration: p.planMigration()}).press("x")
	s.see("All tables incomplete", "FAIL incomplete", "! Tables not reached: album, play, track").miss("PASS")
	s.press("r").seeTheMigration()
}

func TestAMigrationsFileIsReadAgainForEachRun(t *testing.T) {
	s := migratedProject(t).open().see("starts only when you ask").press("enter").seeTheMigration().see("exit 3")
	s.write("driftline.yaml", migrationFile+"strict: false\nexclude_tables: [notes, track]\n")
	s.press("r").see("PASS", "Tables left out as asked: notes, track", "exit 0").miss("source only")
	s.write("driftline.yaml", migrationFile+"exclude_tables: [notes, track]\n")
	s.press("r").see("FAIL", "~ play 1 loss", "exit 3")
	s.write("driftline.yaml", migrationFile+"exclude_tables: [nothing]\n")
	s.press("r").see("the settings are wrong", "nothing", "exit 2").miss("album equal")
}

func TestASavedMigrationOpensAsItWasSeen(t *testing.T) {
	p := migratedProject(t)
	var document strings.Builder
	p.must(saved.WriteMigration(&document, p.app.RunMigration(t.Context(), *p.planMigration(), app.MigrationOptions{}), 0))
	opened, err := saved.Parse([]byte(document.String()), time.Now())
	p.must(err)
	p.app = nil // any probe would crash
	s := p.start(Options{Saved: &opened}).finish().seeTheMigration().see("saved report, offline")
	s.press("j j enter").see("--keep-rows N keeps some").miss("Overture")
	s.press("S").see("VARCHAR([20])", "VARCHAR([5])", "type narrowed").press("S r").see("nothing can be rechecked")
}

func TestOnlyTheLatestTablesOfAMigrationKeepAllTheirRows(t *testing.T) {
	p := newProject(t)
	for side, file := range []string{"old.sqlite", "new.sqlite"} {
		script := "CREATE TABLE t00 AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 250) " +
			fmt.Sprintf("SELECT CAST(id AS INT) AS id, CAST(%d AS INT) AS v FROM n;", side)
		for i := 1; i < mostLiveTables+4; i++ {
			script += fmt.Sprintf("CREATE TABLE t%02d (id INT PRIMARY KEY); INSERT INTO t%02[1]d VALUES (%d);", i, side)
		}
		p.sql(file, script)
	}
	p.write("driftline.yaml", migrationFile)
	s := p.start(Options{Migration: p.planMigration()}).finish()
	if live := len(s.e.rows.liveTables); live != mostLiveTables {
		t.Errorf("%d tables hold an engine", live)
	}
	s.e.rows.letGo(s.e.rows.comparisons[1]) // in case it was the slowest
	s.press("j enter").see("only 200 of 250 were kept", "r lists them all").press("r").see("1/250").miss("were kept")
}

func TestAFinishedMigrationHoldsNoConnection(t *testing.T) {
	server := os.Getenv("DRIFTLINE_TEST_POSTGRES")
	if server == "" {
		t.Skip("DRIFTLINE_TEST_POSTGRES is not set")
	}
	admin, err := pgx.Connect(t.Context(), server)
	p := newProject(t)
	p.must(err)
	defer admin.Close(t.Context())
	name := fmt.Sprintf("idle_%d", os.Getpid())
	_, err = admin.Exec(t.Context(), fmt.Sprintf("CREATE SCHEMA %[1]s; CREATE TABLE %[1]s.t AS SELECT 1 AS id, 2 AS v", name))
	p.must(err)
	defer func() { _, _ = admin.Exec(t.Context(), "DROP SCHEMA "+name+" CASCADE") }()
	p.sql("old.sqlite", "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER); INSERT INTO t VALUES (1, 1)")
	address, err := url.Parse(server)
	p.must(err)
	query := address.Query()
	query.Set("application_name", name)
	address.RawQuery = query.Encode()
	p.write("driftline.yaml", fmt.Sprintf(`{version: 1, source: {type: database, uri: "sqlite://old.sqlite", table: "*"},
 target: {type: database, uri: %q, table: "%s.*"}}`, address, name))

	s := p.start(Options{Migration: p.planMigration()}).finish().press("j").see("[1 → 2]")
	for open, deadline := 1, time.Now().Add(30*time.Second); open > 0; time.Sleep(10 * time.Millisecond) {
		p.must(admin.QueryRow(t.Context(),
			"SELECT count(*) FROM pg_stat_activity WHERE application_name = $1", name).Scan(&open))
		if time.Now().After(deadline) {
			t.Fatalf("%d connections are still open", open)
		}
	}
	s.press("enter tab enter").see("Row id = 1")
}
