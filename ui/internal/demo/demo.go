// Package demo builds a small project on real files, records it and then moves
// its data, so that it shows every verdict.
package demo

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the demo is the one place that writes to a database
	_ "github.com/mattn/go-sqlite3"

	"driftline/catalog"
	"driftline/ui/internal/app"
)

// Guide is the file that tells a user what to try. It also marks a folder as a demo.
const Guide = "DEMO.txt"

//go:embed project steps xorq
var content embed.FS

// Build makes the demo in dir, which must be new or empty. A demo that is
// there already is left as its user changed it.
func Build(ctx context.Context, a *app.App, dir string) error {
	if _, err := os.Stat(filepath.Join(dir, Guide)); err == nil {
		return nil
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		return fmt.Errorf("%s holds other files; give --dir a new or empty folder", dir)
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(absolute, 0o777); err != nil {
		return err
	}
	b := builder{ctx: ctx, app: a, dir: absolute}
	b.build()
	if b.err != nil { // the folder was empty, so all of it is ours
		files, _ := os.ReadDir(absolute)
		for _, file := range files {
			_ = os.RemoveAll(b.path(file.Name()))
		}
		return fmt.Errorf("cannot build the demo in %s: %w", dir, b.err)
	}
	return nil
}

// A builder skips every step after one that fails.
type builder struct {
	ctx context.Context
	app *app.App
	dir string
	err error
}

func (b *builder) build() {
	b.do(func() error {
		project, _ := fs.Sub(content, "project")
		return os.CopyFS(b.dir, project)
	})
	b.onSQLite("shop.sqlite", "shop.sql")
	b.onFiles("files.sql")
	b.do(func() error { return writeXorqCatalog(b.path("builds"), b.path("shop.sqlite")) })

	b.record("orders", "shop.sqlite#orders", "rates.csv")
	b.record("customers", "shop.sqlite#customers")
	b.record("stock", "shop.sqlite#stock")
	b.record("audit", "shop.sqlite#audit")
	b.record("events", "events.parquet")
	b.record("clicks", "clicks.duckdb#clicks")
	b.do(func() error { // so that the history knows when all was equal
		_, err := b.app.Check(b.ctx, catalog.Project{Catalogs: []string{b.path("builds")}}, app.CheckOptions{})
		return err
	})

	b.onSQLite("shop.sqlite", "shop_drift.sql")
	b.onFiles("files_drift.sql")
	b.do(func() error { return os.Rename(b.path("clicks.duckdb"), b.path("clicks.duckdb.offline")) })
	b.record("orders_v2", "shop.sqlite#orders")

	b.onSQLite("migration/billing_old.sqlite", "migration_old.sql")
	b.onSQLite("migration/billing_new.sqlite", "migration_new.sql")
	b.onFiles("dbt.sql")

	b.onSQLite("contracts/shipping.sqlite", "shipping.sql")
	b.do(func() error { // so that each rule's chart starts from when it held
		contract := []string{b.path("contracts/shipping.odcs.yaml")}
		_, err := b.app.CheckODCS(b.ctx, catalog.Project{}, contract, app.CheckOptions{Rows: true})
		return err
	})
	b.onSQLite("contracts/shipping.sqlite", "shipping_drift.sql")
}

func (b *builder) do(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

func (b *builder) path(name string) string { return filepath.Join(b.dir, name) }

func (b *builder) record(name string, sources ...string) {
	for i, source := range sources {
		sources[i] = strings.ReplaceAll(b.path(source), "${", "$${")
	}
	b.do(func() error {
		_, err := b.app.Record(b.ctx, app.RecordRequest{Project: b.dir, Name: name, Sources: sources})
		return err
	})
}

func (b *builder) onSQLite(file, step string) {
	b.execute("sqlite3", (&url.URL{Scheme: "file", Path: b.path(file), RawQuery: "_sync=off"}).String(), step)
}

func (b *builder) onFiles(step string) {
	b.execute("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false", step)
}

func (b *builder) execute(driver, database, step string) {
	b.do(func() error {
		script, _ := content.ReadFile("steps/" + step)
		db, err := sql.Open(driver, database)
		if err != nil {
			return err
		}
		_, err = db.ExecContext(b.ctx, strings.ReplaceAll(string(script), "$DIR", strings.ReplaceAll(b.dir, "'", "''")))
		return errors.Join(err, db.Close())
	})
}
