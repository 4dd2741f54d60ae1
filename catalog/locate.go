package catalog

import (
	"fmt"

	"driftline/catalog/internal/sourceblock"
	"driftline/model"
)

// ParseSource reads a source as the command line names it: a path, folder, glob
// or URL, with "#table" for a database, "#sheet" for a workbook, or "#format"
// for files whose name does not tell it. Examples are "orders.parquet",
// "shop.sqlite#orders" and "postgres://app@db/shop#public.orders".
//
// ${NAME} reads an environment variable. An error never shows a secret.
func ParseSource(locator string) (model.Source, error) {
	parsed, err := sourceblock.Parse(locator, sourceblock.Env{})
	if err == nil && parsed.AllTables {
		return model.Source{}, fmt.Errorf("%s: #* names every table, and one is needed here", sourceblock.Display(locator))
	}
	return parsed.Source, err
}
