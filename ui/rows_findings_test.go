package ui

import "testing"

// comparing runs a comparison of old.csv with new.csv, under driftline's own defaults and some settings.
func comparing(t *testing.T, source, target, settings string) *story {
	t.Helper()
	p := newProject(t)
	p.write("old.csv", source)
	p.write("new.csv", target)
	p.write("driftline.yaml", "version: 1\ntarget: {path: new.csv}\n"+settings)
	return p.open().press("enter")
}

const oldFile = "source: {path: old.csv}\n"

func TestWithNoKeyEachCopyOfARowIsListed(t *testing.T) {
	s := comparing(t, "fruit,n\nfig,1\nfig,1\nfig,1\nyam,2\nyam,2\n", "fruit,n\nfig,1\nyam,2\nyam,2\nyam,2\n", oldFile)
	s.see("key none (rows are compared whole)", "+1 added -2 removed ~0 changed").miss("Mismatches by column", "e explain")
	s.inOrder(`- "fig" │ 1`, `- "fig" │ 1`).see(`+ "yam" │ 2`).press("o").see(`"yam" │ 2`).miss("hidden")
	s.filter("is:added").press("enter").see("Row added", `+ fruit "yam"`)
}

func TestRepeatedAndNullKeysHideNoOtherDifference(t *testing.T) {
	s := comparing(t, "id,v\n1,a\n1,b\n2,c\n,d\n,same\n", "id,v\n1,a\n1,x\n2,y\n,e\n,same\n",
		oldFile+"primary_keys: [id]\n")
	s.see("! Repeated keys: 1 in the source, 1 in the target", "+1 added -1 removed ~2 changed")
	s.see(`~ 1 │ ["b" → "x"]`, `~ 2 │ ["c" → "y"]`, `- NULL │ "d"`, `+ NULL │ "e"`).miss("same")
}

func TestAPassSaysWhatItDidNotProve(t *testing.T) {
	s := comparing(t, "id,Fee,fax,at\n1,1.00,x,1\n2,2.00,x,1\n", "id,fee,at\n1,1.25,2\n",
		"source: {path: old.csv, where: id < 2}\nstrict: false\n"+
			"rules: [{column_names: [fee], absolute_tolerance: 0.5}, {column_names: [at], ignore: true}]\n")
	s.see("PASS what was compared matches; 1 column lost", "id (unique on both sides)",
		"left out: fax, source only; at, ignored", "* Filter on the source: id < 2",
		"fee (absolute_tolerance) forgave 1 cell", "Paired by letter case: Fee with fee").miss("every row")
	s.write("driftline.yaml", "source: {path: old.csv}\ntarget: {path: old.csv}\nversion: 1\n")
	s.press("r").see("PASS").miss("lost", "Filter", "forgave")
}

func TestTheStructureTakesSpareRoomAndHasAKey(t *testing.T) {
	p := newProject(t)
	p.sql("shop.sqlite", `CREATE TABLE old (id INTEGER PRIMARY KEY, sku TEXT NOT NULL UNIQUE, fax TEXT);
		CREATE TABLE new (id INTEGER PRIMARY KEY, sku TEXT, area TEXT);
		INSERT INTO old VALUES (1, 'a', NULL); INSERT INTO new VALUES (1, 'b', NULL)`)
	p.write("driftline.yaml", `{version: 1, source: &shop {type: database, uri: "sqlite://shop.sqlite", table: old},
 target: {<<: *shop, table: new}}`)
	s := p.open().press("enter").resize(120, 40).see(`["a" → "b"]`, "Structure", "- fax TEXT", "+ area TEXT")
	s.resize(80, 24).miss("- fax TEXT").see("S structure").press("S")
	s.see("~ sku TEXT [not", "NOT NULL lost", "column lost", "column added", "- unique key (sku)", "primary key (id)")
	s.press("o").miss("primary key (id)").press("Y").sawCopy("| fax | TEXT |", "unique key lost")
	s.press("S").see(`["a" → "b"]`).fits()
}

func TestARuleThatForgivesRoundingIsShownOnlyOnRequest(t *testing.T) {
	s := comparing(t, "id,fee\n1,810.25\n2,920.75\n3,730.40\n", "id,fee\n1,810\n2,921\n3,730\n", oldFile)
	s.see("~ fee: rounded to whole numbers (3 rows)").miss("match with").press("e").see("3 of 3", "_tolerance")
}

func TestASettingThatWasIgnoredIsShown(t *testing.T) {
	p := usersProject(t)
	p.write("veridelta.yaml", usersConfig+"threshold: 0.1\nthreshold: 0.9\n")
	p.open().press("enter").see("PASS", "* Setting ignored:", "threshold")
}
