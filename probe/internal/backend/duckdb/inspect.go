package duckdb

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	duck "github.com/duckdb/duckdb-go/v2"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// The catalog is read through system, where no macro in the file can stand in for it.
const (
	relationsQuery = `
		SELECT t.schema_name, t.table_name, 'table', t.comment, k.constraint_column_names
		FROM system.main.duckdb_tables() t
		LEFT JOIN system.main.duckdb_constraints() k
			ON k.database_oid = t.database_oid AND k.table_oid = t.table_oid AND k.constraint_type = 'PRIMARY KEY'
		WHERE t.database_name = %[1]s
		UNION ALL
		SELECT schema_name, view_name, 'view', comment, NULL FROM system.main.duckdb_views()
		WHERE database_name = %[1]s AND NOT internal`
	columnsQuery = `
		SELECT schema_name, table_name, column_name, data_type, is_nullable FROM system.main.duckdb_columns()
		WHERE database_name = %s AND NOT internal AND data_type IS NOT NULL ORDER BY table_oid, column_index`
)

// A catalog holds a file's relations by their folded schema and name.
type catalog map[[2]string]*model.Table

func keyOf(schema, name string) [2]string {
	return [2]string{sqldb.FoldASCII(schema), sqldb.FoldASCII(name)}
}

func (s *session) readCatalog(ctx context.Context) (catalog, error) {
	tables := catalog{}
	var (
		schema, name, kind, column, native string
		comment                            sql.NullString
		key                                duck.Composite[[]string]
		nullable                           bool
	)
	database := embedded.Literal(s.database)
	err := s.each(ctx, fmt.Sprintf(relationsQuery, database), []any{&schema, &name, &kind, &comment, &key}, func() {
		tables[keyOf(schema, name)] = &model.Table{
			Name: model.TableName{schema, name}, InDefaultSchema: schema == "main",
			Kind: model.TableKind(kind), Comment: comment.String, PrimaryKey: key.Get(),
		}
		key = duck.Composite[[]string]{}
	})
	if err != nil {
		return nil, err
	}
	return tables, s.each(ctx, fmt.Sprintf(columnsQuery, database),
		[]any{&schema, &name, &column, &native, &nullable}, func() {
			if table := tables[keyOf(schema, name)]; table != nil && table.Kind == model.BaseTable {
				t := ownType(native)
				t.NotNull = !nullable
				table.Schema = append(table.Schema, model.Column{Name: column, Type: t, Native: native})
			}
		})
}

// describe finds a source's columns, and the SELECT that gives its rows.
func (s *session) describe(
	ctx context.Context, tables catalog, source model.Source,
) (table model.Table, query string, err error) {
	if source.Query != "" {
		if err := s.checkReadOnly(ctx, source.Query); err != nil {
			return table, "", err
		}
		table.Schema, err = s.describeQuery(ctx, source.Query)
		return table, source.Query, err
	}
	database, schema, name := source.Table.Parts()
	found := tables[keyOf(cmp.Or(schema, "main"), name)]
	if found == nil && database == "" && strings.EqualFold(schema, s.database) {
		found = tables[keyOf("main", name)]
	}
	if found == nil || database != "" && !strings.EqualFold(database, s.database) {
		return table, "", sqldb.MissingTable(source)
	}
	table = *found
	query = "SELECT * FROM " + sqldb.Quote(s.database, found.Name[0], found.Name[1])
	if table.Kind == model.View { // the catalog keeps the columns that it had when it was made
		if table.Schema, err = s.describeQuery(ctx, query); err != nil {
			err = classifyView(table.Name, err)
		}
	}
	return table, query, err
}

// lackedHere matches what a view may need of its writer's session: an extension, or another attached database.
var lackedHere = regexp.MustCompile(`(?i)extension|Catalog "`)

func classifyView(name model.TableName, cause error) error {
	err := fmt.Errorf("cannot read view %s: %w", name, cause)
	refusal, ok := errors.AsType[*duck.Error](cause)
	unbound := ok && (refusal.Type == duck.ErrorTypeBinder || refusal.Type == duck.ErrorTypeCatalog)
	if unbound && !lackedHere.MatchString(refusal.Msg) {
		return driver.BrokenView(err)
	}
	return err
}

func (s *session) describeQuery(ctx context.Context, query string) (schema model.Schema, err error) {
	var name, native string
	err = s.each(ctx, "DESCRIBE "+query, []any{&name, &native, new(any), new(any), new(any), new(any)}, func() {
		schema = append(schema, model.Column{Name: name, Type: ownType(native), Native: native})
	})
	return schema.WithDistinctNames(), err
}

// sideEffect matches, in a parsed query, a call that writes files or runs SQL that was not checked.
var sideEffect = regexp.MustCompile(`(?i)"function_name":` +
	`"((?:enable|disable)_\w+|\w*checkpoint|write_log|query|json_execute_serialized_sql|dbgen|dsdgen)"`)

// checkReadOnly has DuckDB parse a query without running it. Only a SELECT can be serialised.
func (s *session) checkReadOnly(ctx context.Context, query string) error {
	var tree []byte
	if err := s.db.QueryRowContext(ctx, "SELECT system.main.json_serialize_sql(?::VARCHAR)::VARCHAR", query).
		Scan(&tree); err != nil {
		return err
	}
	var parsed struct {
		Message    string `json:"error_message"`
		Statements []struct{}
	}
	if err := json.Unmarshal(tree, &parsed); err != nil {
		return err
	}
	switch call := sideEffect.FindSubmatch(tree); {
	case parsed.Message != "":
		return fmt.Errorf("%w: %s", sqldb.ErrNotOneSelect, parsed.Message)
	case len(parsed.Statements) != 1 || writingNode.Match(tree):
		return sqldb.ErrNotOneSelect
	case call != nil:
		return fmt.Errorf("%w: it may not call %s", sqldb.ErrNotOneSelect, call[1])
	}
	return nil
}

// writingNode matches a statement that writes from inside a WITH clause.
var writingNode = regexp.MustCompile(`"type":"(INSERT|UPDATE|DELETE|MERGE|COPY|STATEMENT)\w*_NODE"`)

func (c *conn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	answers := make([]driver.Answer, len(reqs))
	err := c.read(ctx, func(s *session) error {
		tables, err := s.readCatalog(ctx)
		if err != nil {
			return err
		}
		for i, req := range reqs {
			table, _, err := s.describe(ctx, tables, req.Source)
			if req.Reading == model.XorqReading {
				table.Schema = xorqSchema(table.Schema)
			}
			answers[i] = sqldb.AnswerOf(table, err)
		}
		return nil
	})
	if err != nil {
		return driver.AnswerAll(len(reqs), err)
	}
	return answers
}

func (c *conn) Tables(ctx context.Context) (listed []model.Table, err error) {
	err = c.read(ctx, func(s *session) error {
		tables, err := s.readCatalog(ctx)
		for _, entry := range tables {
			table, _, err := s.describe(ctx, tables, model.Source{Table: entry.Name})
			if err != nil {
				table.Fault = driver.FaultOf(err, model.Source{})
			}
			listed = append(listed, table)
		}
		return err
	})
	sqldb.SortTables(listed)
	return listed, err
}
