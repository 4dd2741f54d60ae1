package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// relationsQuery reads pg_catalog, which takes no lock on a table and, unlike
// information_schema, lists it whatever the role's rights. With no names, it
// lists everything outside the system schemas.
const relationsQuery = `
SELECT n.nspname, c.relname,
	CASE WHEN c.relispartition THEN 'partition' WHEN c.relkind = 'v' THEN 'view'
		WHEN c.relkind = 'm' THEN 'materialized view' ELSE 'table' END,
	coalesce(d.description, ''), k.conkey, a.numbers, a.names, a.types, a.modifiers, a.required
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_catalog.pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_catalog.pg_class'::regclass, 0)
LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
CROSS JOIN LATERAL (
	SELECT array_agg(attnum), array_agg(attname::text), array_agg(atttypid), array_agg(atttypmod), array_agg(attnotnull)
	FROM (SELECT * FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) a
) a(numbers, names, types, modifiers, required)
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND
	(c.relname = ANY($1::name[]) OR $1 IS NULL AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema')`

// A relation is a table whose columns have yet to be typed under a reading.
type relation struct {
	model.Table
	types []typeRef
}

// A catalog holds relations by schema and name, and the types of their columns.
type catalog struct {
	*session
	relations map[[2]string]relation
	types     typeSet
}

// readCatalog takes two queries, however many tables there are.
func (s *session) readCatalog(ctx context.Context, names []string) (*catalog, error) {
	c := &catalog{session: s, relations: map[[2]string]relation{}, types: typeSet{}}
	var (
		schema, name, kind, comment string
		key, numbers                []int16
		columns                     []string
		oids                        []uint32
		modifiers                   []int32
		required                    []bool
	)
	rows, _ := s.db.Query(ctx, relationsQuery, names) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{
		&schema, &name, &kind, &comment, &key, &numbers, &columns, &oids, &modifiers, &required,
	}, func() error {
		r := relation{
			Table: model.Table{Name: model.TableName{schema, name}, Kind: model.TableKind(kind), Comment: comment},
		}
		for i, column := range columns {
			ref := typeRef{oids[i], modifiers[i]}
			r.Schema = append(r.Schema, model.Column{Name: column, Type: model.Type{NotNull: required[i]}})
			r.types = append(r.types, ref)
			c.types[ref] = nil
		}
		for _, number := range key {
			r.PrimaryKey = append(r.PrimaryKey, columns[slices.Index(numbers, number)])
		}
		c.relations[[2]string{schema, name}] = r
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, c.types.describe(ctx, s)
}

func (c *catalog) find(source model.Source, reading model.Reading) (relation, error) {
	database, schema, name := source.Table.Parts()
	if database != "" && database != c.database {
		return relation{}, fmt.Errorf("table %s is outside database %s; connect to %s to read it",
			source.Table, c.database, database)
	}
	path := []string{schema}
	if schema == "" {
		path = c.path(reading)
	}
	for _, schema := range path {
		if r, found := c.relations[[2]string{schema, name}]; found {
			return r, nil
		}
	}
	return relation{}, sqldb.MissingTable(source)
}

func (s *session) findTable(ctx context.Context, source model.Source) (relation, typeSet, error) {
	tables, err := s.readCatalog(ctx, tableNames(source))
	if err != nil {
		return relation{}, nil, err
	}
	found, err := tables.find(source, model.OwnReading)
	return found, tables.types, err
}

// enforcedKey is the primary key if that covers every row that a SELECT finds, which it does not under inheritance.
func (s *session) enforcedKey(ctx context.Context, r relation) ([]string, error) {
	const query = "SELECT relkind = 'p' OR NOT relhassubclass FROM pg_catalog.pg_class WHERE oid = $1::text::regclass"
	var holds bool
	err := s.db.QueryRow(ctx, query, sqldb.Quote(r.Name...)).Scan(&holds)
	if !holds {
		return nil, err
	}
	return r.PrimaryKey, nil
}

func (r relation) typed(types typeSet, reading model.Reading) model.Table {
	table := r.Table
	table.Schema = slices.Clone(r.Schema)
	for i, column := range table.Schema {
		t := types[r.types[i]]
		table.Schema[i].Native, table.Schema[i].Type = t.native, t.read(reading, column.Type.NotNull)
	}
	return table
}

func tableNames(sources ...model.Source) []string {
	names := []string{}
	for _, source := range sources {
		// The server would refuse the whole list for one name that no table can have.
		if _, _, name := source.Table.Parts(); source.Query == "" && name == strings.ToValidUTF8(name, "") &&
			!strings.Contains(name, "\x00") {
			names = append(names, name)
		}
	}
	return names
}

func (c *catalog) list() (tables []model.Table) {
	for _, r := range c.relations {
		table := r.typed(c.types, model.OwnReading)
		bare, _ := c.find(model.Source{Table: table.Name[1:]}, model.OwnReading)
		table.InDefaultSchema = slices.Equal(bare.Name, table.Name)
		tables = append(tables, table)
	}
	sqldb.SortTables(tables)
	return tables
}
