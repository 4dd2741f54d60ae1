package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/odcs"
	"driftline/probe"
)

// ExpandSources reads sources as the command line names them, with every table under a "#*".
// Each option is a file reader's, as KEY=VALUE.
func (a *App) ExpandSources(
	ctx context.Context, texts []string, options ...string,
) (sources []model.Source, skipped []model.Table, _ error) {
	for _, text := range texts {
		locator, err := catalog.ParseSide(text, "", options)
		locators, unreadable := []catalog.Locator{locator}, []model.Table(nil)
		if err == nil && locator.AllTables() {
			locators, unreadable, err = a.expand(ctx, locator)
		}
		if err != nil {
			return nil, nil, err
		}
		skipped = append(skipped, unreadable...)
		for _, locator := range locators {
			isNamed := func(source model.Source) bool { return source.Key() == locator.Source().Key() }
			if !slices.ContainsFunc(sources, isNamed) {
				sources = append(sources, locator.Source())
			}
		}
	}
	return sources, skipped, nil
}

// NewODCS spells a contract that some live tables on one server keep as they are now.
// It reads one row of each, to see whether the contract can say that the table is not empty.
func (a *App) NewODCS(ctx context.Context, name string, sources []model.Source) ([]byte, error) {
	sources, err := a.withSchemas(ctx, sources)
	if err != nil {
		return nil, err
	}
	reqs := make([]model.Request, len(sources))
	for i, source := range sources {
		reqs[i].Source = catalog.AsInODCS(source)
	}
	seen, err := a.prober.Observe(ctx, reqs...)
	if err != nil {
		return nil, err
	}
	tables := make([]catalog.LiveTable, len(sources))
	unread := make([]bool, len(sources))
	var peeks errgroup.Group
	peeks.SetLimit(4)
	for i, live := range seen {
		tables[i] = catalog.LiveTable{Source: reqs[i].Source, Schema: live.Schema, PrimaryKey: live.PrimaryKey}
		peeks.Go(func() error {
			if live.Fault != nil {
				return fmt.Errorf("%s could not be read: %s", sources[i], live.Fault.Message)
			}
			a.dropPadding(ctx, &tables[i])
			unread[i] = a.findRow(ctx, &tables[i]) != nil
			return ctx.Err()
		})
	}
	if err := peeks.Wait(); err != nil {
		return nil, err
	}
	if err := a.addUniqueColumns(ctx, tables); err != nil {
		return nil, err
	}
	var remarks []byte
	for i, source := range sources {
		if unread[i] {
			remarks = fmt.Appendf(remarks, "%sthe rows of %q could not be read, so no rule says that it has any\n",
				ODCSWarning, source.String())
		}
	}
	text, err := catalog.WriteODCS(name, tables)
	if err != nil {
		return nil, err
	}
	return append(remarks, text...), nil
}

// ODCSWarning starts each comment, at the top of a new contract, that says what it leaves out.
const ODCSWarning = "# Warning: "

// loosely sets loose_files, unless the user gave it.
func loosely(source model.Source) model.Source {
	options := map[string]any{"loose_files": true}
	maps.Copy(options, source.Options)
	source.Options = options
	return source
}

// dropPadding has a CSV file read loosely if it has a space after each separator, as in "id, fee".
func (a *App) dropPadding(ctx context.Context, table *catalog.LiveTable) {
	isPadded := func(column model.Column) bool { return strings.HasPrefix(column.Name, " ") }
	if table.Source.Format != model.FormatCSV || !slices.ContainsFunc(table.Schema, isPadded) {
		return
	}
	loose := loosely(table.Source)
	seen, err := a.prober.Observe(ctx, model.Request{Source: loose})
	if err == nil && seen[0].Fault == nil && !seen[0].Schema.Equal(table.Schema) {
		table.Source, table.Schema = loose, seen[0].Schema
	}
}

// findRow sees whether a table has rows. A role may see its columns and none of them. Files that differ in their
// columns can only be read loosely, so the contract will say that.
func (a *App) findRow(ctx context.Context, table *catalog.LiveTable) error {
	if table.Source.Connection.Engine == model.BigQuery {
		return a.countRows(ctx, table)
	}
	_, first, err := a.prober.Peek(ctx, table.Source, 1)
	if err != nil && table.Source.Connection.Engine == model.Files {
		loose := loosely(table.Source)
		if _, first, err = a.prober.Peek(ctx, loose, 1); err == nil {
			table.Source = loose
		}
	}
	table.HasRows = err == nil && len(first) > 0
	return err
}

// countRows is [App.findRow] for BigQuery, which counts a table's rows for free, and bills all of it for one row.
func (a *App) countRows(ctx context.Context, table *catalog.LiveTable) error {
	counted := new(odcs.Contract).Table(odcs.Object{}, table.Source, model.Observation{Schema: table.Schema})
	measures, err := a.prober.Measure(ctx, []*odcs.Table{counted}, true, probe.CompareOptions{})
	if err != nil {
		return err
	}
	count := measures[0][0]
	if count.Fault != nil {
		return count.Fault
	}
	table.HasRows = count.Number != nil && count.Number.Sign() > 0
	return nil
}

// withSchemas names the schema of each table that was found by a server's search path, since a contract must.
func (a *App) withSchemas(ctx context.Context, sources []model.Source) ([]model.Source, error) {
	isBare := func(source model.Source) bool { return len(source.Table) == 1 }
	connection := sources[0].Connection
	hasSearchPath := slices.Contains([]model.Engine{model.Postgres, model.Redshift, model.DuckDB}, connection.Engine)
	if !hasSearchPath || !slices.ContainsFunc(sources, isBare) {
		return sources, nil
	}
	tables, err := a.prober.Tables(ctx, connection)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", connection, err)
	}
	sources = slices.Clone(sources)
	for i, source := range sources {
		at := slices.IndexFunc(tables, func(table model.Table) bool {
			return isBare(source) && table.InDefaultSchema && table.Name[len(table.Name)-1] == source.Table[0]
		})
		if at >= 0 {
			sources[i].Table = tables[at].Name
		}
	}
	return sources, nil
}

func (a *App) addUniqueColumns(ctx context.Context, tables []catalog.LiveTable) error {
	connection := tables[0].Source.Connection
	var names []model.TableName
	for _, table := range tables {
		if table.Source.Table == nil || table.Source.Connection.Key() != connection.Key() {
			return nil
		}
		names = append(names, table.Source.Table)
	}
	constraints, err := a.prober.Constraints(ctx, connection, names)
	for i, declared := range constraints {
		for _, key := range (model.Structure{Constraints: declared}).UniqueKeys() {
			if len(key) == 1 {
				tables[i].Unique = append(tables[i].Unique, key[0])
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}
