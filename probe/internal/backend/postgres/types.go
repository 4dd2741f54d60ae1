package postgres

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// typesQuery describes some types and all that they are built on: a domain's
// base and an array's element.
const typesQuery = `
WITH RECURSIVE wanted(id, modifier) AS (
	SELECT * FROM unnest($1::oid[], $2::int[])
	UNION
	SELECT greatest(t.typbasetype, CASE WHEN t.typtype <> 'd' THEN t.typelem END),
		CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE w.modifier END
	FROM wanted w JOIN pg_catalog.pg_type t ON t.oid = w.id
)
SELECT w.id, w.modifier, pg_catalog.format_type(w.id, w.modifier),
	CASE WHEN e.oid IS NOT NULL THEN 'a' ELSE t.typtype::text END, t.typnotnull,
	coalesce(e.oid, t.typbasetype), CASE WHEN t.typtype = 'd' THEN t.typtypmod ELSE w.modifier END,
	coalesce(CASE t.typtype
		WHEN 'e' THEN (SELECT string_agg(quote_ident(enumlabel), ', ' ORDER BY enumsortorder)
			FROM pg_catalog.pg_enum WHERE enumtypid = t.oid)
		WHEN 'c' THEN (SELECT string_agg(quote_ident(attname) || ' ' ||
				regexp_replace(pg_catalog.format_type(atttypid, atttypmod), $3, ''), ', ' ORDER BY attnum)
			FROM pg_catalog.pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped)
	END, '')
FROM wanted w
JOIN pg_catalog.pg_type t ON t.oid = w.id
LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND e.typarray = t.oid AND e.typdelim = ','`

// The classes of type that need more than their name to be understood.
const (
	arrayClass     = "a"
	compositeClass = "c"
	domainClass    = "d"
	enumClass      = "e"
)

type typeRef struct {
	oid      uint32
	modifier int32 // encodes the sizes
}

type pgType struct {
	oid     uint32
	native  string // as format_type prints it
	class   string
	notNull bool    // of a domain
	inner   *pgType // an array's element or a domain's base
	members string  // an enum's labels or a composite's fields

	known *model.Type // saves reading the name again for each column
}

type typeSet map[typeRef]*pgType

// firstUserOID is the lowest id that a type can have which is not built in, and so may change.
const firstUserOID = 16384

// describe fills in every type of the set. It asks about a built-in one only once for each connection.
func (set typeSet) describe(ctx context.Context, s *session) error {
	var oids []uint32
	var modifiers []int32
	for ref := range set {
		if set[ref] = s.builtIn[ref]; set[ref] == nil {
			oids = append(oids, ref.oid)
			modifiers = append(modifiers, ref.modifier)
		}
	}
	if oids == nil {
		return nil
	}
	at := func(ref typeRef) *pgType {
		if set[ref] == nil {
			set[ref] = &pgType{oid: ref.oid}
		}
		return set[ref]
	}
	var ref, inner typeRef
	var row pgType
	rows, _ := s.db.Query(ctx, typesQuery, oids, modifiers, schemaPrefix.String()) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{
		&ref.oid, &ref.modifier, &row.native, &row.class, &row.notNull, &inner.oid, &inner.modifier, &row.members,
	}, func() error {
		t := at(ref)
		t.native, t.class, t.notNull, t.members = row.native, row.class, row.notNull, row.members
		if inner.oid != 0 {
			t.inner = at(inner)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for ref, t := range set {
		if t == nil {
			return fmt.Errorf("type %d changed while it was being read; try again", ref.oid)
		}
		if ref.oid < firstUserOID {
			s.builtIn[ref] = t
		}
	}
	return nil
}

// read gives the type of a column that holds t.
func (t *pgType) read(reading model.Reading, notNull bool) model.Type {
	if reading == model.XorqReading {
		return t.xorq(notNull)
	}
	if t.known == nil {
		t.known = new(t.own())
	}
	own := *t.known
	own.NotNull = own.NotNull || notNull
	return own
}

var schemaPrefix = regexp.MustCompile(`^("([^"]|"")*"|[^". (]+)[.]`)

// name leaves out the type's schema, which the server prints or not by the role's rights and search path.
func (t *pgType) name() string { return schemaPrefix.ReplaceAllString(t.native, "") }

// base looks through domains.
func (t *pgType) base() *pgType {
	for t.class == domainClass {
		t = t.inner
	}
	return t
}

func (t *pgType) own() model.Type {
	switch t.class {
	case arrayClass:
		return model.Type{Kind: model.Array, Elem: new(t.inner.own())}
	case enumClass:
		return model.Type{Kind: model.String, Name: fmt.Sprintf("enum %s(%s)", t.name(), t.members)}
	case compositeClass:
		return model.Type{Kind: model.Unknown, Name: fmt.Sprintf("%s(%s)", t.name(), t.members)}
	case domainClass:
		own := t.inner.own()
		switch own.Kind {
		case model.Time, model.Timestamp, model.Interval, model.Array: // these have no room for a name
			own = model.Type{Kind: model.Unknown, Name: t.inner.name(), NotNull: own.NotNull}
		}
		own.Name = strings.TrimSuffix("domain "+t.name()+" of "+own.Name, " of ")
		own.NotNull = own.NotNull || t.notNull
		return own
	}
	own, builtIn := builtIns[t.oid]
	if !builtIn {
		return model.Type{Kind: model.Unknown, Name: t.name()}
	}
	if own.Kind == model.Interval {
		if own.Unit = strings.TrimSpace(strings.TrimPrefix(t.native, "interval")); own.Unit == "" ||
			own.Unit[0] == '(' {
			own.Unit = sqldb.CalendarUnit + own.Unit
		}
		return own
	}
	_, sizes := sqldb.SplitType(t.native)
	own, _ = sqldb.WithSizes(own, sizes)
	if t.oid == pgtype.VarcharOID && own.Length == 0 {
		own.Name = "varchar"
	}
	return own
}

const moneyOID = 790

var builtIns = map[uint32]model.Type{
	pgtype.BoolOID:        {Kind: model.Boolean},
	pgtype.Int2OID:        {Kind: model.Int16},
	pgtype.Int4OID:        {Kind: model.Int32},
	pgtype.Int8OID:        {Kind: model.Int64},
	pgtype.OIDOID:         {Kind: model.Uint32, Name: "oid"},
	pgtype.Float4OID:      {Kind: model.Float32},
	pgtype.Float8OID:      {Kind: model.Float64},
	pgtype.NumericOID:     {Kind: model.Decimal},
	moneyOID:              {Kind: model.Decimal, Name: "money"},
	pgtype.TextOID:        {Kind: model.String},
	pgtype.VarcharOID:     {Kind: model.String},
	pgtype.BPCharOID:      {Kind: model.String, Name: "char"},
	pgtype.NameOID:        {Kind: model.String, Name: "name"},
	pgtype.ByteaOID:       {Kind: model.Binary},
	varbyteOID:            {Kind: model.Binary},
	pgtype.DateOID:        {Kind: model.Date},
	pgtype.TimeOID:        {Kind: model.Time, Scale: 6, HasScale: true},
	pgtype.TimestampOID:   {Kind: model.Timestamp, Scale: 6, HasScale: true},
	pgtype.TimestamptzOID: {Kind: model.Timestamp, Scale: 6, HasScale: true, Zone: "UTC"},
	pgtype.IntervalOID:    {Kind: model.Interval},
	pgtype.UUIDOID:        {Kind: model.UUID},
	pgtype.JSONOID:        {Kind: model.JSON},
	pgtype.JSONBOID:       {Kind: model.JSONB},
	pgtype.InetOID:        {Kind: model.INET},
	pgtype.CIDROID:        {Kind: model.INET, Name: "cidr"},
	pgtype.MacaddrOID:     {Kind: model.MACAddr},
	pgtype.Macaddr8OID:    {Kind: model.MACAddr, Name: "macaddr8"},
}
