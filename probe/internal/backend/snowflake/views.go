package snowflake

import (
	"context"
	"slices"
	"sync"

	client "github.com/snowflakedb/gosnowflake/v2"

	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
)

// A viewFinder tells views from tables, which DESCRIBE does not, with one listing for each schema.
type viewFinder struct {
	server  *server
	schemas sync.Map
}

func (v *viewFinder) isView(ctx context.Context, name model.TableName) (bool, error) {
	schema := name[:len(name)-1]
	list, _ := v.schemas.LoadOrStore(schema.String(), sync.OnceValues(func() ([][]string, error) {
		return v.server.viewsIn(ctx, schema)
	}))
	views, err := list.(func() ([][]string, error))()
	return slices.ContainsFunc(views, func(row []string) bool { return row[nameColumn] == name[len(name)-1] }), err
}

// viewsIn takes an empty name for the default schema.
func (s *server) viewsIn(ctx context.Context, schema model.TableName) ([][]string, error) {
	switch {
	case len(schema) > 0:
		return s.show(ctx, "VIEWS IN SCHEMA "+s.Quote(schema...))
	case s.place.schema != "":
		return s.show(ctx, "VIEWS IN SCHEMA "+identifier(s.place.schema))
	}
	return s.show(ctx, "VIEWS") // in the session's schema, and in those of its search path
}

// refresh has a view's query compiled, which wakes no warehouse. DESCRIBE gives the columns that the
// view was created with, whatever has become of its tables.
func (s *server) refresh(ctx context.Context, name model.TableName, stored model.Schema) (model.Schema, error) {
	live, err := s.DescribeQuery(client.WithDescribeOnly(ctx), "SELECT * FROM "+s.Quote(name...))
	return warehouse.Refreshed(stored, live, agree), err
}

// agree allows for what a result does not say: the precision of a time, a collation, and
// the names of the types that travel as text or as documents.
func agree(stored, live model.Column) bool {
	was, is := stored.Type, live.Type
	switch was.Kind {
	case model.Decimal:
		return is.Kind == was.Kind && is.Precision == was.Precision && is.Scale == was.Scale
	case model.String, model.Binary:
		return is.Kind == was.Kind && (is.Length == was.Length || was.Kind == model.Binary)
	case model.Timestamp:
		wasWords, _, _ := warehouse.SplitType(stored.Native)
		isWords, _, _ := warehouse.SplitType(live.Native)
		return wasWords == isWords
	case model.UUID, model.Unknown:
		return slices.Contains([]model.Kind{was.Kind, model.String, model.Binary, model.JSON}, is.Kind)
	}
	return is.Kind == was.Kind
}
