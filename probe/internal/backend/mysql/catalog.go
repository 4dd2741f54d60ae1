package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// The catalog's tables are not joined on the server, which is slow at that and ignores letter case.
const (
	tablesQuery  = "SELECT table_name, table_type, table_comment, engine FROM information_schema.tables WHERE %s"
	columnsQuery = "SELECT table_name, column_name, column_type, is_nullable FROM information_schema.columns WHERE " +
		"%s ORDER BY ordinal_position"
	keysQuery = "SELECT table_name, column_name FROM information_schema.statistics WHERE %s AND index_name = " +
		"'PRIMARY' ORDER BY seq_in_index"
)

// maxNames is how many tables are asked for by name. Beyond it, all are read.
const maxNames = 1000

// A catalog is what the user may see of one database.
type catalog struct {
	*conn
	name      string
	relations map[string]*relation
	// complete is whether the user may read the whole database. If not, the
	// server hides tables and columns, which would look dropped.
	complete bool
}

type relation struct {
	model.Table
	engine string
	// isSequence marks one of MariaDB's, which its catalog lists as a table of one row.
	isSequence bool
}

// readCatalog takes a fixed number of queries. With no names, it reads every table.
func (c *conn) readCatalog(ctx context.Context, database string, names []string) (*catalog, error) {
	tables := &catalog{conn: c, name: database, relations: map[string]*relation{}}
	// Only a user who may read every table is told that one does not exist.
	switch err := c.check(ctx, "SELECT 1 FROM "+quote(database, "driftline: no such table")); numberOf(err) {
	case noSuchTable, noSuchDatabase:
		tables.complete = true
	case tableDenied, databaseDenied:
	default:
		if err != nil {
			return nil, err
		}
	}
	where, args := "table_schema = ?", []string{database}
	if len(names) > 0 && len(names) <= maxNames && !slices.ContainsFunc(names, impossibleName) {
		where = where + " AND table_name IN (?" + strings.Repeat(", ?", len(names)-1) + ")"
		args = append(args, names...)
	}
	err := c.each(ctx, fmt.Sprintf(tablesQuery, where), args, func(row []string) {
		table := model.Table{
			Name:            model.TableName{database, row[0]},
			InDefaultSchema: database == c.database,
			Kind:            model.BaseTable,
			Comment:         row[2],
		}
		if strings.HasSuffix(row[1], "VIEW") {
			table.Kind, table.Comment = model.View, ""
		}
		tables.relations[c.fold(row[0])] = &relation{Table: table, engine: row[3], isSequence: row[1] == "SEQUENCE"}
	})
	if err != nil {
		return nil, err
	}
	err = tables.amend(ctx, fmt.Sprintf(columnsQuery, where), args, func(r *relation, row []string) {
		column := model.Column{Name: row[1], Type: ownType(row[2]), Native: row[2]}
		column.Type.NotNull = row[3] == "NO"
		r.Schema = append(r.Schema, column)
	})
	if err != nil {
		return nil, err
	}
	return tables, tables.amend(ctx, fmt.Sprintf(keysQuery, where), args, func(r *relation, row []string) {
		r.PrimaryKey = append(r.PrimaryKey, row[1])
	})
}

// amend runs a query whose rows each start with a table's name.
func (c *catalog) amend(ctx context.Context, query string, args []string, use func(*relation, []string)) error {
	return c.each(ctx, query, args, func(row []string) {
		if r := c.relations[c.fold(row[0])]; r != nil {
			use(r, row)
		}
	})
}

// impossibleName reports a name outside the catalog's character set, for which the server would refuse a whole query.
func impossibleName(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneError })
}

func (c *conn) fold(name string) string {
	if c.foldsCase {
		return strings.ToLower(name)
	}
	return name
}

// find asks the server about the table itself where the catalog may hide it, or some of its columns.
func (c *catalog) find(ctx context.Context, source model.Source) (relation, error) {
	_, _, name := source.Table.Parts()
	r := c.relations[c.fold(name)]
	switch {
	case r == nil && c.complete:
		return relation{}, sqldb.MissingTable(source)
	case r != nil && c.complete && len(r.Schema) > 0:
		return *r, nil
	}
	err := c.check(ctx, "SELECT * FROM "+quote(c.name, name))
	switch {
	case r == nil && numberOf(err) == noSuchTable:
		return relation{}, sqldb.MissingTable(source)
	case numberOf(err) == invalidView && c.runsAsDefiner(ctx, name):
		return relation{}, driver.BrokenView(err)
	case err != nil:
		return relation{}, c.classify(ctx, err)
	case r == nil || len(r.Schema) == 0:
		return relation{}, fmt.Errorf("table %s changed while it was being read; try again", source.Table)
	}
	return *r, nil
}

// runsAsDefiner tells a view that nobody can run from one that only this user may
// lack the rights for. The server gives the same error for both.
func (c *catalog) runsAsDefiner(ctx context.Context, view string) (asDefiner bool) {
	const query = "SELECT security_type FROM information_schema.views WHERE table_schema = ? AND table_name = ?"
	err := c.each(ctx, query, []string{c.name, view}, func(row []string) { asDefiner = row[0] == "DEFINER" })
	return err == nil && asDefiner
}
