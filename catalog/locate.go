package catalog

import (
	"fmt"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/model"
)

// ParseSource reads a source as the command line names it: a path, folder, glob
// or URL, with "#table" for a database, "#sheet" for a workbook, or "#format"
// for files whose name does not tell it. Examples are "orders.parquet",
// "shop.sqlite#orders" and "postgres://app@db/shop#public.orders".
//
// ${NAME} reads an environment variable. An error never shows a secret.
func ParseSource(locator string) (model.Source, error) {
	parsed, err := ParseLocator(locator)
	if err == nil && parsed.AllTables() {
		return model.Source{}, fmt.Errorf("%s: #* names every table, and one is needed here",
			sourceblock.Display(locator))
	}
	return parsed.Source(), err
}

// A Locator names one source, or the tables of a database. It remembers its
// ${NAME} references, so that an entry can store them in place of their values.
type Locator struct{ parsed sourceblock.Locator }

// ParseLocator is [ParseSource], and also takes "#*" and "#schema.*".
func ParseLocator(locator string) (Locator, error) {
	parsed, err := sourceblock.Parse(locator, sourceblock.Env{})
	return Locator{parsed}, err
}

// Source is what l names. Under AllTables it has only a connection.
func (l Locator) Source() model.Source { return l.parsed.Source }

// AllTables reports whether l ends in "#*" or "#schema.*".
func (l Locator) AllTables() bool { return l.parsed.AllTables }

// Schema is the schema that "#schema.*" names, or "".
func (l Locator) Schema() string { return l.parsed.Schema }

// Covers reports whether l takes this table of its database. A partition is
// left to its parent.
func (l Locator) Covers(table model.Table) bool {
	return l.AllTables() && table.IsUnder(l.parsed.Schema)
}

// Table returns the locator of one table in l's database.
func (l Locator) Table(name model.TableName) Locator {
	source := l.parsed.Source
	source.Table = name
	return Locator{sourceblock.Locator{Block: l.parsed.Block.WithTable(name), Source: source}}
}
