package ui

import (
	"path/filepath"
	"strings"
	"testing"

	"driftline/ui/internal/app"
)

func TestSavingNeverReplacesAnotherFileOrALaterChange(t *testing.T) {
	p := pairProject(t)
	p.write("mine.driftline.yaml", pairFile)
	s := p.diff("old.csv", "new.csv", Options{}).press("W").answer("mine").see("exists; choose another name")
	s.answer("driftline").press("enter").see("Saved as driftline.yaml")
	changed := p.read("driftline.yaml") + "threshold: 0.5\n"
	p.write("driftline.yaml", changed)
	s.press("g I W").see("Save the comparison as").press("enter enter").see("Saved as new.driftline.yaml")
	if p.read("driftline.yaml") != changed || p.read("mine.driftline.yaml") != pairFile {
		t.Error("a file was replaced")
	}
}

func TestADiffKeepsTheStartOfAnAbsolutePath(t *testing.T) {
	p := pairProject(t)
	elsewhere := filepath.Join(t.TempDir(), "far.csv")
	p.write(elsewhere, p.read("old.csv"))
	p.diff(elsewhere, "new.csv", Options{}).resize(250, 40).see(elsewhere)
}

func TestABarGivesWayToItsRemark(t *testing.T) {
	pairProject(t).diff("old.csv", "new.csv", Options{}).resize(80, 24).see("all match with case_insensitive")
}

// No settings describe the tables of two dbt builds, so a revision goes straight to its pair.
func TestADBTDiffIsTunedForTheSessionAlone(t *testing.T) {
	p := migrationProject(t)
	planned := p.diff("old.sqlite#*", "new.sqlite#*", Options{}).e.opts.Migration
	before := p.files()
	var note string
	plan := &app.MigrationPlan{Scope: planned.Scope, Pairs: planned.Pairs}
	s := p.start(Options{Migration: plan, OnRevised: func(text string) { note = text }}).finish()
	s.press("I").filter("loaded").press("enter").filter("stock").press("K").filter("sku").press("enter").see("key sku")
	s.press("f").answer("id > 0").see("1 changed", "id > 0").press("f").see("> id > 0").press("esc")
	s.press("W").see("no file can hold").unchangedSince(before).filter("orders").see("key id").miss("id > 0")
	if s.e.rows.reportRevisions(); !strings.Contains(note, "changed the key to sku in stock") {
		t.Errorf("the command was told %q", note)
	}
	s.press("u u u").miss("Not saved").see("2 differ")
}
