package duckdb

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/embedded"
)

// Attach has the engine scan a table where it lies. A view or a query might
// answer differently each time, so it runs once, into a temporary file.
func (c *conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	relation, err := c.attach(ctx, engine, req, nil)
	relation.Reread = func(ctx context.Context, retyping embedded.Retyping) (embedded.Relation, error) {
		req.Progress = func(int64) {}
		return c.attach(ctx, engine, req, retyping.Texts)
	}
	return relation, err
}

// attach reads the columns named in texts as their text.
func (c *conn) attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest, texts []string,
) (embedded.Relation, error) {
	var table model.Table
	result := engine.TempPath(".duckdb")
	err := c.read(confine.Widen(ctx, filepath.Dir(result)), func(s *session) error {
		tables, err := s.readCatalog(ctx)
		if err != nil {
			return err
		}
		var query string
		if table, query, err = s.describe(ctx, tables, req.Source); err != nil {
			return err
		}
		for _, name := range texts {
			if i := table.Schema.Index(name); i >= 0 {
				table.Schema[i].Type = model.Type{Kind: model.String}
			}
		}
		if req.Source.Where != "" || req.Peek > 0 {
			table.Kind = model.View // and so runs once
			query += driver.Where(req.Source) + req.Limit()
			err = s.checkReadOnly(ctx, query)
		}
		if err != nil || req.SchemaOnly || table.Kind == model.BaseTable {
			return err
		}
		return s.save(ctx, engine, query, table.Schema, result)
	})
	if err != nil {
		return embedded.Relation{}, err
	}
	if req.SchemaOnly {
		return engine.Load(ctx, table.Schema, nil, req.Progress)
	}

	// Named for its file, because DuckDB attaches a file once and both sides may be in it.
	file, relation := result, embedded.Relation{From: engine.NewName("scanned")}
	if table.Kind == model.BaseTable {
		file = c.file
	}
	database := fmt.Sprintf("file%x", sha256.Sum256([]byte(file)))
	rows := "SELECT * FROM " + database + ".result"
	if table.Kind == model.BaseTable {
		rows = selectStored(table.Schema, table.Schema.Names(), sqldb.Quote(database, table.Name[0], table.Name[1]))
	}
	if err := engine.AttachFile(ctx, file, database); err != nil {
		return relation, c.classify(err)
	}
	if _, err := engine.DB.ExecContext(ctx, "CREATE VIEW "+relation.From+" AS "+rows); err != nil {
		return relation, err
	}
	for i, name := range positions(table.Schema) {
		relation.Columns = append(relation.Columns, embedded.Column{Column: table.Schema[i], SQL: name})
	}
	err = engine.DB.QueryRowContext(ctx, "SELECT count(*) FROM "+relation.From).Scan(&relation.Rows)
	req.Progress(relation.Rows)
	return relation, err
}

// save writes a query's rows to a new file, as its table "result", within the engine's memory limit.
func (s *session) save(
	ctx context.Context, engine *embedded.Engine, query string, schema model.Schema, file string,
) error {
	var limit string
	if err := engine.DB.QueryRowContext(ctx, "SELECT current_setting('memory_limit')").Scan(&limit); err != nil {
		return err
	}
	names := positions(schema)
	from := fmt.Sprintf("system.main.query(%s) q(%s)", embedded.Literal(query), strings.Join(names, ", "))
	_, err := s.db.ExecContext(ctx, fmt.Sprintf(
		"SET memory_limit = %s; ATTACH %s AS %[3]s; CREATE TABLE %[3]s.main.result AS %[4]s; DETACH %[3]s",
		embedded.Literal(limit), embedded.Literal(file), sqldb.Quote(s.database+" result"),
		selectStored(schema, names, from)))
	return err
}

func positions(schema model.Schema) []string {
	names := make([]string, len(schema))
	for i := range schema {
		names[i] = fmt.Sprintf("c%d", i)
	}
	return names
}

// selectStored selects the named columns as c0, c1 and so on, in their storage types.
func selectStored(schema model.Schema, names []string, from string) string {
	columns := positions(schema)
	for i, column := range schema {
		columns[i] = embedded.Store("q."+sqldb.Quote(names[i]), column.Type, storedScalar) + " AS " + columns[i]
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM (FROM " + from + ") q"
}

// storedScalar converts a value of type t to [embedded.StorageType].
func storedScalar(value string, t model.Type) string {
	switch {
	case t.Kind == model.Time:
		return "epoch_ns(" + value + ")"
	case t.Kind == model.String: // by way of bytes, to shed a collation under which 'a' equals 'A'
		return "decode(encode(CAST(" + value + " AS VARCHAR)))"
	case embedded.IsVariant(t):
		return "CAST(CAST(" + value + " AS JSON) AS VARCHAR)"
	default: // the engine's zone is UTC, so this suits a zoned timestamp too
		return "CAST(" + value + " AS " + embedded.StorageType(t) + ")"
	}
}
