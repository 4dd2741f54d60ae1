package ui

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/app"
)

const pairFile = "version: 1\n\nsource: {path: old.csv}   # legacy\ntarget: {path: new.csv}\n"

func pairProject(t *testing.T) project {
	p := newProject(t)
	p.write("old.csv", "id,sku,city,fee\n1,a,Oslo,1\n2,b,Rome,2\n3,c,Bern,3\n4,d,Riga,4\n")
	p.write("new.csv", "id,sku,city,fee\n1,a,OSLO,1\n2,b,ROME,2\n3,c,BERN,700\n5,d,Riga,4\n")
	return p
}

func migrationProject(t *testing.T) project {
	p := newProject(t)
	const tables = `CREATE TABLE orders (id INT PRIMARY KEY, city TEXT, loaded INT);
		CREATE TABLE stock (id INT PRIMARY KEY, sku TEXT, loaded INT); CREATE TABLE same (id INT PRIMARY KEY);`
	p.sql("old.sqlite", tables+"INSERT INTO orders VALUES (1, 'Oslo', 1), (2, 'Rome', 1);"+
		"INSERT INTO stock VALUES (1, 'a', 1)")
	p.sql("new.sqlite", tables+"INSERT INTO orders VALUES (1, 'OSLO', 2), (3, 'Bern', 2);"+
		"INSERT INTO stock VALUES (2, 'a', 2)")
	return p
}

// diff opens the explorer as the command does.
func (p project) diff(source, target string, opts Options) *story {
	command := &app.CommandComparison{}
	var err error
	command.Source, err = catalog.ParseLocator(source)
	p.must(err)
	command.Target, err = catalog.ParseLocator(target)
	p.must(err)
	settings := &command.Settings
	settings.Source, settings.Target = command.Source.Source(), command.Target.Source()
	settings.Settings, opts.Command = compare.DiffSettings(), command
	if command.Source.AllTables() {
		plan, err := p.app.PlanMigration(p.Context(), *settings)
		p.must(err)
		opts.Migration = &plan
	} else {
		opts.Comparisons = []app.NamedComparison{{Name: target, Config: settings.Config}}
	}
	return p.start(opts).finish()
}

// agreesWithCheck wants `check --rows` to give each summary that the explorer holds, and this exit code.
func (s *story) agreesWithCheck(exitCode int) *story {
	s.Helper()
	checked, err := s.app.Check(s.Context(), s.discover(), app.CheckOptions{Rows: true, KeepRows: 1})
	s.must(err)
	gist := func(pairs []report.Comparison, migrations []report.Migration) (all []any) {
		for _, m := range migrations {
			pairs = append(pairs, m.Tables...)
		}
		for _, c := range pairs {
			if c.Summary == nil {
				s.Fatalf("%s has no result: %+v", c.Path, c.Error)
			}
			r := c.Summary
			all = append(all, r.SourceRows, r.TargetRows, r.Added, r.Removed, r.Changed, r.Accepted, r.Keys, r.Columns)
		}
		return all
	}
	got, want := gist(checked.Rows, checked.Migrations), gist(s.e.rows.results())
	if !reflect.DeepEqual(got, want) || checked.ExitCode() != exitCode {
		s.Fatalf("check exits %d with\n%+v\nand the explorer has\n%+v", checked.ExitCode(), got, want)
	}
	return s
}

func (s *story) holds(path string, texts ...string) *story {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(s.read(path), text) {
			s.Fatalf("no %q in %s:\n%s", text, path, s.read(path))
		}
	}
	return s
}

func TestADiffIsNarrowedOnScreenAndSaved(t *testing.T) {
	p := pairProject(t)
	before := p.files()
	var told []report.Comparison
	var note string
	s := p.diff("old.csv", "new.csv", Options{
		OnCompared: func(c report.Comparison) { told = append(told, c) }, OnRevised: func(text string) { note = text },
	}).see("key id", "3 changed")
	s.press("K").see("[ ] id in the key now", "no key").filter("sku").press("enter").see("key sku", "4 changed")
	s.press("g I").see("2 changed", "Not saved: changed the key to sku; ignored city")
	s.press("f").answer("id <; 4").see("A filter").answer("id < 4").see("1 changed")
	s.press("u").see("2 changed", "undone: set the filter").press("f").answer("fee < 3 OR fee = 4").see("1 changed")

	s.press("W").see("> driftline.yaml").answer("cities").see("+++ cities.driftline.yaml", "+primary_keys: [sku]")
	s.unchangedSince(before).press("enter").see("Saved as cities.driftline.yaml").agreesWithCheck(3)
	s.press("g I W enter").agreesWithCheck(0)

	s.e.rows.reportRevisions()
	if len(told) != 1 || told[0].Summary.Changed != 3 || !strings.Contains(note, "ignored city") {
		t.Errorf("the command was told %+v and %q", told, note)
	}
	s.press("u u u u u u").see("key id", "3 changed").miss("Not saved").unchangedSince(before)
}

func TestASavedDiffHoldsNoPassword(t *testing.T) {
	s := pairProject(t).diff("postgres://app:hunter2@127.0.0.1:26200/shop#t", "new.csv", Options{})
	s.press("W enter").see("set DRIFTLINE_SOURCE_PASSWORD").miss("hunter2").press("enter")
	s.holds("driftline.yaml", "${DRIFTLINE_SOURCE_PASSWORD}")
	if strings.Contains(s.read("driftline.yaml"), "hunter2") {
		t.Error("the password was stored")
	}
}

func TestARuleGoesIntoTheFileOrElseTheSession(t *testing.T) {
	p := pairProject(t)
	before := p.files()
	s := p.diff("old.csv", "new.csv", Options{}).see("a apply rule")
	s.press("a").see("Clear 3 of 3", "+ case_insensitive: true")
	s.press("enter").see("1 changed").unchangedSince(before).press("g a").see("No rule clears")

	const rules = "rules:\n  - column_names: [city]\n    case_insensitive: true\n"
	for path, text := range map[string]string{
		"driftline.yaml": pairFile,
		"veridelta.yaml": "# mine\nsource:\n    path: old.csv\ntarget: {path: new.csv}\nprimary_keys: [id]\n",
	} {
		p.write(path, text)
		s = p.open().press("r e a").see("+rules:").press("enter").see("1 changed")
		s.holds(path, text+rules).agreesWithCheck(3)
		if s.press("u").see("3 changed"); s.read(path) != text {
			t.Errorf("%s was not restored", path)
		}
		p.must(os.Remove(path))
	}
}

func TestABadKeyIsMendedFromThePicker(t *testing.T) {
	p := pairProject(t)
	p.write("veridelta.yaml", "source: {path: old.csv}\ntarget: {path: new.csv}\nprimary_keys: [nope]\n")
	s := p.open().press("r").see("nope").press("K j space k space enter").see("key sku, id")
	s.press("W enter").holds("veridelta.yaml", "primary_keys: [sku, id]").agreesWithCheck(3)
	s.press("K G enter W").see("Veridelta refuses").press("enter").agreesWithCheck(3)
}

func TestRowsGoIntoABaselineThatCheckHonours(t *testing.T) {
	p := pairProject(t)
	p.write("driftline.baseline.json", "someone else's")
	for _, start := range []func() *story{
		func() *story { return p.diff("old.csv", "new.csv", Options{}) },
		func() *story { p.write("driftline.yaml", pairFile); return p.open().press("r") },
	} {
		s := start()
		before := s.files()
		if s.press("tab j a").see("this row", "all 5 listed rows").press("enter"); s.e.opts.Command != nil {
			s.press("enter") // the name of the file
		}
		s.see("+baseline: driftline.baseline-2.json").press("G").see(`{"id": 2}`).miss(`{"id": 1}`).press("enter")
		s.see("2 changed").agreesWithCheck(3).press("K").see("names rows by the present key")
		s.filter("is:changed").press("a").see("all 2 listed rows").press("j enter enter").agreesWithCheck(3)
		s.press("esc a j enter enter").agreesWithCheck(0).holds("driftline.baseline-2.json", `{"id": 2}`, `{"id": 5}`)
		s.press("u u u").see("3 changed").unchangedSince(before)
	}
}

func TestAMigrationIsTunedTableByTable(t *testing.T) {
	p := migrationProject(t)
	for _, start := range []func() *story{
		func() *story { return p.diff("old.sqlite#*", "new.sqlite#*", Options{}) },
		func() *story {
			p.write("driftline.yaml", "version: 1\nsource: {type: database, uri: 'sqlite://old.sqlite', table: '*'}\n"+
				"target: {type: database, uri: 'sqlite://new.sqlite', table: '*'}\ntables:\n  STOCK: # legacy\n")
			return p.open().press("r")
		},
	} {
		s := start()
		before := s.files()
		same := s.e.rows.comparisons[3]
		untouched := same.Summary
		s.press("K").see("select one of its tables").press("I").filter("loaded").press("enter")
		s.filter("stock").press("K").filter("sku").press("enter").see("key sku").press("f").answer("target: id > 0")
		if s.press("enter I esc W"); s.e.opts.Command != nil {
			s.press("enter") // the name of the file
		}
		s.press("enter").agreesWithCheck(3).holds("driftline.yaml", "primary_keys: [sku]", "target_where: id > 0")
		if s.filter("orders").press("enter a enter"); s.e.opts.Command != nil {
			s.press("W enter")
		}
		s.agreesWithCheck(3).holds("driftline.yaml", "case_insensitive: true")
		s.press("tab a j enter enter").agreesWithCheck(0).holds("driftline.baseline.json", `"orders": {`)
		if same.Path != "same" || same.Summary != untouched || !slices.Contains(s.e.rows.comparisons, same) {
			t.Error("a table that no change reached was compared again")
		}
		for len(s.e.steps) > 0 {
			s.press("u")
		}
		s.see("2 differ").unchangedSince(before)
	}
}

func TestAColumnIgnoredEverywhereIsIgnoredWhereATableHasARuleForIt(t *testing.T) {
	p := migrationProject(t)
	p.write("driftline.yaml", migrationFile+`tables:
  orders:
    rules:
      - {column_names: [loaded], absolute_tolerance: 0.5}
`)
	s := p.open().press("enter I").filter("loaded").press("enter").find("orders table").press("enter")
	s.see("left out: loaded, ignored")
	s.press("W enter").agreesWithCheck(3).see("left out: loaded, ignored")
	s.press("u u").miss("left out")
}

func TestWhatNoFileCanHoldOffersNoBaselineAndNoEditor(t *testing.T) {
	p := migratedProject(t)
	s := p.start(Options{Migration: p.planMigration()}).finish().resize(80, 24).find("track table").press("enter")
	s.miss("add to baseline").press("a").see("no file can hold", "--baseline")
	s.press("E").see("no file can hold").miss("W saves it")
	s.press("enter").see("a apply rule")
}

func TestATableThatOneSideLacksCanBeLeftOut(t *testing.T) {
	for _, hasFile := range []bool{false, true} {
		p := newProject(t)
		p.sql("old.sqlite", `CREATE TABLE "a*b" (id INT); CREATE TABLE notes (line TEXT)`)
		p.sql("new.sqlite", `CREATE TABLE "a*b" (id INT); CREATE TABLE "a*" (line TEXT)`)
		var s *story
		if hasFile {
			p.write("driftline.yaml", migrationFile)
			s = p.open().press("r")
		} else {
			s = p.diff("old.sqlite#*", "new.sqlite#*", Options{})
		}
		before := s.files()
		s.filter("a*").press("g I").see("selects other tables too").press("esc")
		s.filter("notes").press("G a").see("I leaves it out").press("I esc g")
		s.see("Tables left out as asked: notes", "1 on one side only").miss("source only")
		if s.press("W enter"); !hasFile {
			s.press("enter")
		}
		s.holds("driftline.yaml", "exclude_tables: [notes]").miss("source only").agreesWithCheck(3)
		s.press("u u").see("notes source only", "2 on one side only").unchangedSince(before)
	}
}

func TestAnUnsavedChangeIsNotPassedOffAsTheFiles(t *testing.T) {
	p := pairProject(t)
	p.write("driftline.yaml", pairFile)
	s := p.open().press("I").see("compare it first").press("r f").answer("id < 3").press("I")
	s.see("exit 0 if saved").press("r").see("exit 0 if saved").press("W enter").see("exit 0").miss("if saved")
	s.holds("driftline.yaml", "source: {path: old.csv, where: id < 3}   # legacy").agreesWithCheck(0)
	s.press("W").see("already says").press("u").see("exit 0 if saved")
}

func TestARuleIsCountedAmongTheRowsThatTheBaselineLeaves(t *testing.T) {
	p := pairProject(t)
	p.write("driftline.yaml", pairFile)
	s := p.open().press("r tab a enter enter").see("2 changed").press("shift+tab g a").see("Clear 2 of 2")
	s.press("enter").see("1 changed").agreesWithCheck(3)
}

func TestCancellingLeavesNoResultOfEarlierSettings(t *testing.T) {
	s := pairProject(t).diff("old.csv", "new.csv", Options{}).see("3 changed")
	s.send(keyNamed("I")).send(keyNamed("x")).finish().miss("3 changed").press("r").see("1 changed")
}
