package ui

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

var dbtShop, _ = filepath.Abs(filepath.Join("..", "testdata", "dbt", "shop"))

func dbtProject(t *testing.T) project {
	t.Helper()
	p := newProject(t)
	p.must(os.CopyFS(".", os.DirFS(dbtShop)))
	p.must(os.Chtimes("target/manifest.json", time.Now(), time.Now()))
	tables, err := os.ReadFile("shop.sql")
	p.must(err)
	p.sql("shop.duckdb", string(tables))
	return p
}

func TestARenamedSourceColumnLeadsToTheDashboardThatItBreaks(t *testing.T) {
	p := dbtProject(t)
	s := p.open().see("= app.orders", "exit 0").miss("Impact")
	p.sql("shop.duckdb", "ALTER TABLE raw.orders RENAME region TO area")
	s.press("R g").see("exit 3").
		inOrder("region dropped reaches 1 exposure", "└ stg_orders passes on", "└ revenue breaks it names region",
			"└ sales breaks dashboard; owned by Finance")
	s.press("i G y").sawCopy("https://bi.example.com/sales")
	s.press("enter").see("https://bi.example.com/sales")
	s.press("esc k k enter").see("model · main.stg_orders", "follows from the change in app.orders")
	s.press("i enter").see("source · raw.orders")
	s.resize(60, 20).see("region dropped").fits()

	p.sql("shop.duckdb", "ALTER TABLE raw.orders RENAME area TO region")
	s.press("R").see("exit 0").miss("dropped")
}

func TestAViewThatNoLongerRunsHasNotLostItsColumns(t *testing.T) {
	p := dbtProject(t)
	p.sql("shop.duckdb", "CREATE OR REPLACE VIEW stg_orders AS SELECT id, fax FROM raw.orders; ALTER TABLE raw.orders DROP fax")
	p.open().filter("stg_orders").see("model · main.stg_orders", "Binder Error", "region").miss("dropped")
}

func TestContractsViewShowsWhatDBTDeclares(t *testing.T) {
	p := dbtProject(t)
	p.sql("shop.duckdb", "ALTER TABLE revenue ALTER total TYPE text; ALTER TABLE raw.orders DROP region")
	s := p.start(Options{Project: p.discover(), Rows: true}).finish().press("3")
	s.see("DIFF revenue", "(enforced)", "bigint", "VARCHAR", "type_mismatch", "WARN app.orders")
	s.press("a y").see("data_type: varchar").sawCopy("models:\n  - name: revenue")
	s.press("esc").filter("is:ok").see("its newest row is 20h old")
	p.sql("shop.duckdb", "ALTER TABLE revenue ALTER total TYPE bigint")
	s.press("r").see("OK revenue").miss("DIFF")
}

func TestExplorerSaysHowToGetDBTsCatalog(t *testing.T) {
	p := dbtProject(t)
	p.must(os.Remove("target/catalog.json"))
	p.write("models/new.sql", "select 1")
	p.must(os.Chtimes("models/new.sql", time.Now(), time.Now().Add(time.Hour)))
	p.open().see("* app.orders", "`dbt docs generate` writes it", "3 unchecked", "exit 2", "is older than models/new.sql")
}
