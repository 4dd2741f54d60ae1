package rows

import (
	"context"
	"slices"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
)

// These run, by themselves, the trials on literal rows that come before pushdown and before digests. They use the
// types of a table's columns, and read none of its rows. Any error but a [*compare.ConnectorError] is why a
// comparison of that table would read every row.

// TryPushdown needs a table whose connection is a [driver.Pushdown].
func TryPushdown(ctx context.Context, table model.Source, opts Options) error {
	return againstItself(ctx, table, opts, func(s *sides) error {
		there, err := openServer(ctx, s, "it is being tried")
		if err != nil {
			return err
		}
		plan, err := s.resolve(s.trialSettings())
		if err != nil {
			return err
		}
		return there.try(ctx, plan)
	})
}

// TryDigests needs a table whose connection is a [driver.Digester].
func TryDigests(ctx context.Context, table model.Source, opts Options) error {
	return againstItself(ctx, table, opts, func(s *sides) error {
		var conns [2]driver.Digester
		for i, name := range rowsql.BothSides {
			rows, err := s.connect(ctx, s.on(name))
			if err != nil {
				return s.cannotRead(name, err)
			}
			conns[i] = rows.(driver.Digester)
		}
		d := &digests{local: newLocal(s)}
		return d.inSnapshots(ctx, conns, func() error {
			if err := d.compileDigests(s.trialSettings()); err != nil {
				return err
			}
			return d.tables.Queries[0].Try(ctx, d.tables.Snapshots[0], d.Engine, new(sync.Map))
		})
	})
}

func againstItself(ctx context.Context, table model.Source, opts Options, try func(*sides) error) error {
	s, err := openSides(ctx, compare.Config{Source: table, Target: table}, opts)
	if err != nil {
		return err
	}
	defer s.close()
	return try(s)
}

// trialSettings take for the key a column that any server can pair rows by, if there is one. It need not be unique.
func (s *sides) trialSettings() compare.Settings {
	schema := s.source.Schema()
	at := slices.IndexFunc(schema, func(column model.Column) bool {
		kind := column.Type.Kind
		return kind.IsInteger() || kind == model.Decimal || kind == model.String
	})
	return compare.Settings{PrimaryKeys: []string{schema[max(at, 0)].Name}}
}
