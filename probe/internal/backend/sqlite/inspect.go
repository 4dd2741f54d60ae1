package sqlite

import (
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

type relation struct {
	name    string
	kind    model.TableKind
	virtual virtualTable
}

func (s *snapshot) listRelations(ctx context.Context) error {
	s.relations = map[string]relation{}
	// Of tables, only a virtual one has no root page.
	const query = `SELECT name, type, CASE WHEN type = 'table' AND rootpage = 0 THEN sql END
		FROM sqlite_schema WHERE type IN ('table', 'view')`
	return s.each(ctx, query, func(row []sqldriver.Value) {
		name := text(row[0])
		s.relations[sqldb.FoldASCII(name)] = relation{name, model.TableKind(text(row[1])), parseVirtual(text(row[2]))}
	})
}

func text(value sqldriver.Value) string {
	s, _ := value.(string)
	return s
}

func (s *snapshot) answer(ctx context.Context, req model.Request) (model.Table, error) {
	if req.Source.Query != "" {
		return s.describeQuery(ctx, req.Source.Query)
	}
	entry, err := s.find(req.Source, req.Reading)
	if err != nil {
		return model.Table{}, err
	}
	table, err := s.describe(ctx, entry, req.Reading)
	if err == nil && req.Reading == model.XorqReading {
		err = s.retypeAsXorq(ctx, table, req.Source.Connection.Params)
	}
	return table, err
}

// find ignores letter case as SQLite does, which xorq does not.
func (s *snapshot) find(source model.Source, reading model.Reading) (relation, error) {
	_, _, name := source.Table.Parts()
	entry, found := s.relations[sqldb.FoldASCII(name)]
	if !found || reading == model.XorqReading && entry.name != name {
		return entry, sqldb.MissingTable(source)
	}
	return entry, nil
}

// describe asks for one relation at a time, so that a broken view spoils only
// itself. The schema is already in memory, so each costs the same.
func (s *snapshot) describe(ctx context.Context, entry relation, reading model.Reading) (model.Table, error) {
	const ordinary, hiddenInVirtualTable = 0, 1 // the rest are generated
	table := model.Table{Name: model.TableName{entry.name}, InDefaultSchema: true, Kind: entry.kind}
	table.Auxiliary = s.isAuxiliary(entry)
	if entry.virtual.isFTS5() {
		table.Schema = entry.virtual.schema()
		return table, nil
	}
	keyAt := map[int64]string{}
	err := s.each(ctx, "PRAGMA main.table_xinfo("+sqldb.Quote(entry.name)+")", func(row []sqldriver.Value) {
		name := text(row[1])
		declared := text(row[2])
		notNull := row[3] != int64(0)
		place := row[5].(int64)
		hidden := row[6].(int64)
		if hidden == hiddenInVirtualTable || hidden != ordinary && reading == model.XorqReading {
			return
		}
		column := model.Column{Name: name, Type: ownType(declared), Native: declared}
		column.Type.NotNull = notNull
		table.Schema = append(table.Schema, column)
		if place > 0 {
			keyAt[place] = name
		}
	})
	if err != nil {
		return table, classifyRelation(entry, err)
	}
	for _, place := range slices.Sorted(maps.Keys(keyAt)) {
		table.PrimaryKey = append(table.PrimaryKey, keyAt[place])
	}
	return table, nil
}

// unbound matches what SQLite says of a view whose tables have changed. A missing
// function or collation is not among them, as the view's own program may supply one.
var unbound = regexp.MustCompile(`no such (table|column)|ambiguous column|expected \d+ columns|same number of result`)

func classifyRelation(entry relation, cause error) error {
	err := fmt.Errorf("cannot read %s %s: %w", entry.kind, model.TableName{entry.name}, cause)
	if entry.kind == model.View && unbound.MatchString(cause.Error()) {
		return driver.BrokenView(err)
	}
	return err
}

func (s *snapshot) describeQuery(ctx context.Context, query string) (table model.Table, err error) {
	if query, err = s.oneSelect(query); err != nil {
		return table, err
	}
	err = s.query(ctx, query, func(rows *sqlite3.SQLiteRows) error {
		table.Schema = resultSchema(rows)
		return nil
	})
	return table, err
}

func resultSchema(rows *sqlite3.SQLiteRows) model.Schema {
	var schema model.Schema
	for i, name := range rows.Columns() {
		declared := rows.ColumnTypeDatabaseTypeName(i)
		schema = append(schema, model.Column{Name: name, Type: ownType(declared), Native: declared})
	}
	return schema.WithDistinctNames()
}

// sqlToken matches a comment, a quoted word, or any other one character.
var sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|\S`)

// oneSelect returns query without its closing semicolon, if it is one SELECT.
func (s *snapshot) oneSelect(query string) (string, error) {
	end, closed := 0, false
	for _, at := range sqlToken.FindAllStringIndex(query, -1) {
		switch token := query[at[0]:at[1]]; {
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*"):
		case token == ";":
			closed = true
		case closed:
			return "", sqldb.ErrNotOneSelect
		default:
			end = at[1]
		}
	}
	// Only a SELECT compiles in this place. Compiling a PRAGMA alone would obey it.
	stmt, err := s.db.Prepare("WITH driftline_query AS (" + query[:end] + ") SELECT 1")
	if err != nil {
		return "", fmt.Errorf("%w: %w", sqldb.ErrNotOneSelect, err)
	}
	return query[:end], stmt.Close()
}
