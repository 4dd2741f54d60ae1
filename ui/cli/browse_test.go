package cli_test

import (
	"path/filepath"
	"testing"
)

func TestASourceOpensTheBrowserOnlyInATerminal(t *testing.T) {
	dir := t.TempDir()
	changeSQLite(t, filepath.Join(dir, "shop.sqlite"), "CREATE TABLE orders (id INTEGER PRIMARY KEY)")
	writeProjectFile(t, filepath.Join(dir, "exports", "rates.json"), `[{"currency": "EUR"}]`)
	writeProjectFile(t, filepath.Join(dir, "other", ".driftline", "unasked.yaml"), "not: an entry")
	env := []string{"XDG_STATE_HOME=" + t.TempDir()}
	for path, want := range map[string]string{
		"shop.sqlite": "[ ] orders", "shop.sqlite#orders": "primary key (id)", "sqlite://shop.sqlite": "[ ] orders",
		"exports": "[ ] rates.json", "exports/rates.json": "currency string", "exports/*.json": "currency string",
	} {
		openTerminal(t, dir, env, path).see(want, "exit 1: nothing checked").press("q").exits(0)
		runIn(t, dir, 1, path)
	}
	openTerminal(t, dir, env, "gone.sqlite").see("gone.sqlite does not exist").exits(1)

	openTerminal(t, dir, env, "shop.sqlite#orders").see("primary key").press("a").see("> orders").press("\r").
		see("writes it").press("\r").see("exit 0").press("q").exits(0)
	runIn(t, dir, 0, "check .driftline --no-history")
}

func TestTheExplorerStartsAgainOnWhatAnEmptyFolderOffers(t *testing.T) {
	dir := t.TempDir()
	env := []string{"XDG_STATE_HOME=" + t.TempDir()}
	openTerminal(t, dir, env).see("Try the demo").press("j\r").see("[1 Entries]", "exit 3").press("q").exits(0)

	writeProjectFile(t, filepath.Join(dir, "dbt_project.yml"), "name: jaffle\n")
	writeProjectFile(t, filepath.Join(dir, "models", "orders.sql"), "select 1")
	openTerminal(t, filepath.Join(dir, "models"), env).see(">+ The dbt project").press("\r").
		see("[1 Entries]", "dbt_project.yml").press("q").exits(0)
}
