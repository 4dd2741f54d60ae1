package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// Unlike pg_catalog, the svv views hold external tables and late-binding views.
const (
	redshiftColumnsQuery = `SELECT table_schema, table_name, column_name, data_type, coalesce(is_nullable, ''),
		coalesce(character_maximum_length, 0), coalesce(numeric_precision, 0), coalesce(numeric_scale, 0)
		FROM svv_columns WHERE %s ORDER BY ordinal_position`
	redshiftTablesQuery = "SELECT table_schema, table_name, coalesce(table_type, ''), coalesce(remarks, " +
		"'') FROM svv_tables WHERE %s"
	userSchemas = "left(table_schema, 3) <> 'pg_' AND table_schema <> 'information_schema'"
)

const varbyteOID = 6551

// redshiftTypes gives each type's name in the catalog, then any that external tables use.
var redshiftTypes = map[uint32][]string{
	pgtype.BoolOID: {"boolean"}, pgtype.Int2OID: {"smallint"}, pgtype.Int4OID: {"integer", "int"},
	pgtype.Int8OID:   {"bigint"},
	pgtype.Float4OID: {"real"}, pgtype.Float8OID: {"double precision", "double"},
	pgtype.NumericOID: {"numeric", "decimal"},
	pgtype.BPCharOID:  {"character", "char", "bpchar"}, pgtype.VarcharOID: {"character varying", "varchar"},
	pgtype.TextOID: {"text", "string"}, pgtype.NameOID: {"name"}, varbyteOID: {"binary varying", "varbyte", "binary"},
	pgtype.DateOID: {"date"}, pgtype.TimeOID: {"time without time zone"}, pgtype.TimetzOID: {"time with time zone"},
	pgtype.TimestampOID:   {"timestamp without time zone", "timestamp"},
	pgtype.TimestamptzOID: {"timestamp with time zone"},
	pgtype.IntervalOID:    {"interval"}, 1188: {"intervaly2m"}, 1190: {"intervald2s"},
	2935: {"hllsketch"}, 3000: {"geometry"}, 3001: {"geography"}, 4000: {"super"},
}

// redshiftType adds to a type's name whichever of the sizes it has.
func redshiftType(name string, length, precision, scale int) *pgType {
	t := &pgType{native: name}
	words, sizes := sqldb.SplitType(name)
	for oid, names := range redshiftTypes {
		if slices.Contains(names, words) {
			t.oid = oid
		}
	}
	switch {
	case len(sizes) > 0:
	case t.oid == pgtype.NumericOID && precision > 0:
		t.native += fmt.Sprintf("(%d,%d)", precision, scale)
	case length > 0 && (t.oid == pgtype.BPCharOID || t.oid == pgtype.VarcharOID || t.oid == varbyteOID):
		t.native += fmt.Sprintf("(%d)", length)
	}
	return t
}

// redshiftResult finds a query's columns without running it.
func (s *session) redshiftResult(ctx context.Context, query string) (relation, typeSet, error) {
	r, types, err := s.resultOf(ctx, query)
	for ref := range types {
		name, sizes := fmt.Sprintf("type %d", ref.oid), max(int(ref.modifier)-4, 0) // a modifier counts a header too
		if names, known := redshiftTypes[ref.oid]; known {
			name = names[0]
		}
		types[ref] = redshiftType(name, sizes, sizes>>16, sizes&0xffff)
	}
	return r, types, err
}

// readRedshiftCatalog takes two queries. With nil names, it reads every table.
func (s *session) readRedshiftCatalog(ctx context.Context, names []string) (*catalog, error) {
	const maxNames = 1000
	c := &catalog{session: s, relations: map[[2]string]relation{}, types: typeSet{}}
	where, args := userSchemas, []any{pgx.QueryExecModeExec}
	if names != nil && len(names) <= maxNames {
		places := []string{"''"}
		for i, name := range names {
			places = append(places, fmt.Sprintf("lower($%d)", i+1))
			args = append(args, name)
		}
		where = "lower(table_name) IN (" + strings.Join(places, ", ") + ")"
	}
	var key [2]string
	var column, native, nullable, kind, comment string
	var length, precision, scale int
	rows, _ := s.db.Query(ctx, fmt.Sprintf(redshiftColumnsQuery, where), args...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{
		&key[0], &key[1], &column, &native, &nullable, &length, &precision, &scale,
	}, func() error {
		r, ref := c.relations[key], typeRef{modifier: int32(len(c.types))}
		r.Name, r.Kind = model.TableName{key[0], key[1]}, model.BaseTable
		r.Schema = append(r.Schema, model.Column{
			Name: column,
			Type: model.Type{NotNull: strings.EqualFold(nullable, "no")},
		})
		r.types = append(r.types, ref)
		c.types[ref] = redshiftType(native, length, precision, scale)
		c.relations[key] = r
		return nil
	})
	if err != nil {
		return nil, err
	}
	rows, _ = s.db.Query(ctx, fmt.Sprintf(redshiftTablesQuery, where), args...)
	_, err = pgx.ForEachRow(rows, []any{&key[0], &key[1], &kind, &comment}, func() error {
		if r, found := c.relations[key]; found {
			r.Comment = comment
			if strings.EqualFold(kind, "view") {
				r.Kind = model.View
			}
			c.relations[key] = r
		}
		return nil
	})
	return c, err
}

// find tries a name as given and as Redshift would store it. The catalog may hide what
// the user has no right to, so a table counts as missing only if a query of it says so.
func (c redshiftConn) find(ctx context.Context, tables *catalog, source model.Source) (model.Table, error) {
	r, err := tables.find(source, model.OwnReading)
	if err == nil {
		return r.typed(tables.types, model.OwnReading), nil
	}
	var lowered model.Source
	for _, segment := range source.Table {
		lowered.Table = append(lowered.Table, sqldb.FoldASCII(segment))
	}
	if r, err := tables.find(lowered, model.OwnReading); err == nil {
		return r.typed(tables.types, model.OwnReading), nil
	}
	if _, missing := errors.AsType[*driver.Error](err); !missing {
		return model.Table{}, err
	}
	return model.Table{}, c.read(ctx, func(s *session) error {
		_, _, refusal := s.resultOf(ctx, "SELECT * FROM "+sqldb.Quote(source.Table...))
		if answer, ok := errors.AsType[*pgconn.PgError](refusal); ok &&
			(answer.Code == "42P01" || answer.Code == "3F000") {
			return err
		} else if refusal != nil {
			return refusal
		}
		return &driver.Error{
			Class: "PermissionError",
			Err:   fmt.Errorf("table %s exists but its columns are hidden", source.Table),
			Hint:  "grant the user SELECT on it",
		}
	})
}

// xorqRedshift maps a column as xorq does, whose entries keep no name for an unknown type.
func xorqRedshift(column model.Column) model.Type {
	t := model.Type{Kind: column.Type.Kind, NotNull: column.Type.NotNull}
	switch {
	case t.Kind == model.Decimal || t.Kind == model.Timestamp:
		return column.Type
	case t.Kind == model.Interval:
		t.Unit = "s"
	case column.Native == "time with time zone":
		t.Kind = model.Time
	}
	return t
}
