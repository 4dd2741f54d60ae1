package ui

import (
	"os"
	"strings"
	"testing"
)

const parcelsContract = `apiVersion: v3.1.0
kind: DataContract
id: parcels
version: 1.0.0
servers: [{server: here, type: local, path: post.sqlite, format: sqlite}]
schema:
  - name: parcels
    properties:
      - name: id # as printed on the label
        unique: true
      - name: town
        required: true
    quality:
      - {metric: rowCount, mustBeGreaterThan: 1}
      - {type: sql, name: towns, query: 'SELECT count(DISTINCT town) FROM {object}', mustBeLessThan: 9}
`

func parcelsProject(t *testing.T) project {
	p := newProject(t)
	p.write("parcels.odcs.yaml", parcelsContract)
	p.sql("post.sqlite", "CREATE TABLE parcels (id INTEGER, town TEXT); INSERT INTO parcels VALUES (1, 'Ayr'), (2, 'Ely')")
	return p
}

func TestRulesShowTheirNumbersRowsAndHistory(t *testing.T) {
	s := parcelsProject(t).open().see("[3 Contracts]", "OK parcels", "not run town: required", "runs them")
	s.press("tab tab enter").see("holds rowCount 2 rows > 1", "holds town: required 0 rows = 0").miss("not run")

	s.sql("post.sqlite", "INSERT INTO parcels VALUES (2, 'Rye'), (4711, NULL)")
	s.press("r").see("DIFF parcels", "broken town: required 1 row = 0 ▁█", "2 of 4 broken")
	s.press("g n").see(">broken id: unique 1 value").press("enter").inOrder(`2 │ "Ely"`, `2 │ "Rye"`).miss("Ayr",
		"4711")
	s.press("esc n enter").see("NULL │ 4711").miss("Rye")
	s.press("esc H").see("town: required: 1 row, and must be = 0", "it was 0 rows at", "2 checks, from")
	s.press("esc G enter").see("SELECT count(DISTINCT town) FROM {object}")
	s.press("esc").resize(60, 20).see("broken").fits()
}

func TestAdoptingIntoADataContractKeepsCommentsAndCanBeUndone(t *testing.T) {
	p := parcelsProject(t)
	p.sql("post.sqlite", "ALTER TABLE parcels ADD COLUMN grams INTEGER")
	s := p.open().see("DIFF parcels", "missing_declaration").press("a").see("+ - name: grams")
	s.press("enter").see("OK parcels")
	after, _ := os.ReadFile("parcels.odcs.yaml")
	if added := "      - name: grams\n        logicalType: integer\n        physicalType: INTEGER\n"; strings.Replace(
		string(after), added, "", 1) != parcelsContract {
		t.Errorf("the contract is now:\n%s", after)
	}
	s.press("u").see("DIFF parcels")
}

func TestTheBrowserWritesAContractThatPasses(t *testing.T) {
	p := parcelsProject(t)
	p.must(os.Remove("parcels.odcs.yaml"))
	s := p.open().press("O")
	for _, c := range "post.sqlite" {
		s.press(string(c))
	}
	s.press("enter").see("parcels").press("D").see("NAME.odcs.yaml").press("enter").see("+kind: DataContract")
	s.press("enter").see("wrote a contract of 1 table").press("3").see("OK ", "rowCount")
}

func TestTheDemosContractBreaksOnlyInItsRows(t *testing.T) {
	s := demoProject(t).open().press("3").filter("shipments").see("OK shipments", "not run rowCount")
	s.press("tab tab enter").see("broken rowCount 60 rows > 100", "broken postcode: nullValues 25% < 10%",
		"broken shipped_at: latency 14d 4h <= 1d")
}

func TestADataContractsConnectionIsTested(t *testing.T) {
	parcelsProject(t).open().press("C").see("Connection", "post.sqlite#parcels").miss("failed")
}

func TestAFindingIsNotCutOnANarrowScreen(t *testing.T) {
	demoProject(t).open().resize(80, 24).press("3").see("missing_physical_column", "missing_declaration")
}
