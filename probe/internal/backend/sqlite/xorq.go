package sqlite

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// retypeAsXorq gives a table's columns the types that xorq would see.
func (s *snapshot) retypeAsXorq(ctx context.Context, table model.Table, params map[string]string) error {
	firstRow, err := s.storageClasses(ctx, table)
	if err != nil {
		return err
	}
	overrides := map[string]string{}
	for key, dtype := range params {
		if declared, ok := strings.CutPrefix(key, "type_map."); ok {
			overrides[strings.ToLower(declared)] = dtype
		}
	}
	for i, column := range table.Schema {
		declared := strings.ToLower(cmp.Or(column.Native, firstRow[column.Name]))
		t := xorqType(declared, column.Type.NotNull)
		if dtype, ok := overrides[declared]; ok {
			if t, err = model.ParseType(dtype); err != nil {
				return fmt.Errorf("the profile's type_map: %w", err)
			}
			t.NotNull = column.Type.NotNull
		}
		table.Schema[i].Type = t
	}
	return nil
}

// storageClasses says how the first row stores each column that declares no type.
func (s *snapshot) storageClasses(ctx context.Context, table model.Table) (map[string]string, error) {
	var names, calls []string
	for _, column := range table.Schema {
		if column.Native == "" {
			names = append(names, column.Name)
			calls = append(calls, "typeof("+sqldb.Quote(column.Name)+")")
		}
	}
	classes := map[string]string{}
	if len(names) == 0 {
		return classes, nil
	}
	query := fmt.Sprintf("SELECT %s FROM %s LIMIT 1", strings.Join(calls, ", "), sqldb.Quote(table.Name...))
	err := s.each(ctx, query, func(row []sqldriver.Value) {
		for i, name := range names {
			classes[name] = text(row[i])
		}
	})
	if err == nil && len(classes) == 0 {
		err = fmt.Errorf("%s has no row to show the type of %s, which declares none", table.Name, names[0])
	}
	return classes, err
}

// xorqWords are the names that xorq reads otherwise than [wordType], whatever their sizes.
var xorqWords = map[string]string{
	"int8": "int8", "null": "null", "variant": "json", "datetime": "timestamp", "varchar(max)": "string",
	"timetz": "time", "time with time zone": "time", "object": "map<string, json>",
	"hugeint": "decimal(38, 0)", "int128": "decimal(38, 0)", "int256": "decimal(76, 0)",
	"bigdecimal": "decimal(76, 38)", "bignumeric": "decimal(76, 38)",
	"geometry": "geospatial:geometry", "geography": "geospatial:geography",
	// Unlike a made-up word, these keep their NOT NULL.
	"bit": "unknown", "mediumint": "unknown", "bpchar": "unknown", "vector": "unknown", "unknown": "unknown",
	"uhugeint": "unknown", "bignum": "unknown", "time_ns": "unknown",
	"mediumint unsigned": "unknown", "decimal unsigned": "unknown", "double unsigned": "unknown",
}

// xorqType maps a declared type as xorq does. One that makes xorq fail is unknown.
func xorqType(declared string, notNull bool) model.Type {
	unknown := model.Type{Kind: model.Unknown}
	words, sizes := sqldb.SplitType(declared)
	if t, err := model.ParseType(xorqWords[words]); err == nil {
		t.NotNull = notNull
		return t
	}
	t, known := wordType(words)
	switch words {
	case "int", "integer", "int4", "int32", "real", "float", "float4":
		known = len(sizes) == 0
	}
	if t.Kind == model.Decimal || t.Kind == model.Timestamp {
		t, known = sqldb.WithSizes(t, sizes)
	}
	if !known || t.Kind == model.Decimal && t.Scale > t.Precision || t.Kind == model.Timestamp && t.Scale > 9 {
		return unknown
	}
	t.NotNull = notNull
	return t
}
