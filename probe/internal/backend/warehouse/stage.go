package warehouse

import (
	sqldriver "database/sql/driver"
	"fmt"
	"time"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A stage is the table into which a result is loaded.
//
// A timestamp with nanoseconds reaches only from 1678 to 2261 in the engine,
// yet such columns often end a period at 9999-12-31. So each is staged as
// microseconds, with the rest in a column at the end, and its values decide.
type stage struct {
	source, schema model.Schema
	decoders       []decoder
	fine           []*fineColumn
}

type fineColumn struct {
	place          int
	hasNanos, wide bool
}

func newStage(source model.Schema) *stage {
	s := &stage{source: source}
	for i, column := range source {
		if column.Type.Kind == model.Timestamp && column.Type.Scale > 6 {
			column.Type.Scale = 6
			s.fine = append(s.fine, &fineColumn{place: i})
		}
		s.schema = append(s.schema, column)
		s.decoders = append(s.decoders, decoderOf(column.Type))
	}
	for range s.fine {
		s.schema = append(s.schema, model.Column{Type: model.Type{Kind: model.Int64}})
	}
	return s
}

func (s *stage) decode(fields []any) (_ []sqldriver.Value, err error) {
	if len(fields) != len(s.decoders) {
		return nil, fmt.Errorf("the server sent %d columns, not %d", len(fields), len(s.decoders))
	}
	row := make([]sqldriver.Value, len(s.schema))
	for i, field := range fields {
		if row[i], err = s.decoders[i](field); err != nil {
			return nil, fmt.Errorf("column %q %w; convert it in a query", s.source[i].Name, err)
		}
	}
	for i, column := range s.fine {
		if stamp, ok := row[column.place].(time.Time); ok {
			nanos := int64(stamp.Nanosecond() % 1000)
			row[column.place], row[len(fields)+i] = stamp.Add(-time.Duration(nanos)), nanos
			column.hasNanos = column.hasNanos || nanos != 0
			column.wide = column.wide || !fitsNanos(stamp)
		}
	}
	return row, nil
}

func (s *stage) settle(relation embedded.Relation) (embedded.Relation, error) {
	for i, fine := range s.fine {
		column, nanos := &relation.Columns[fine.place], relation.Columns[len(s.source)+i].SQL
		switch {
		case !fine.wide:
			column.Type = s.source[fine.place].Type
			column.SQL = fmt.Sprintf("make_timestamp_ns(epoch_us(%s) * 1000 + %s)", column.SQL, nanos)
		case fine.hasNanos:
			return embedded.Relation{}, fmt.Errorf("column %q %w; convert it in a query", column.Name, errNanosRange)
		}
	}
	relation.Columns = relation.Columns[:len(s.source)]
	return relation, nil
}
