package probe

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// CompareRecords compares two streams of Arrow records, which it reads to the
// end at the same time and does not release. Otherwise it is [Prober.Compare].
func CompareRecords(
	ctx context.Context, settings compare.Settings, source, target array.RecordReader, opts CompareOptions,
) (*Comparison, error) {
	if source == target {
		return nil, &compare.ConfigError{
			Message: "the source and the target are one reader, which can be read only once",
		}
	}
	readers := map[compare.Side]array.RecordReader{compare.Source: source, compare.Target: target}
	return compareSides(ctx, settings, opts, func(s *sides) error {
		return s.load(ctx, func(
			ctx context.Context, name compare.Side, progress func(int64),
		) (embedded.Relation, error) {
			return arrowrows.Load(ctx, s.engine, readers[name], progress)
		})
	})
}

// ReadSchema returns a source's columns as a comparison would see them, and
// reads no rows. A text file's types are those of a sample. Errors are as for [Prober.Compare].
func (p *Prober) ReadSchema(ctx context.Context, source model.Source) (model.Schema, error) {
	if source.Query != "" {
		return nil, &compare.ConfigError{
			Message: "only running a query would name its columns; name a table or a view instead",
		}
	}
	s, err := openSides(ctx, CompareOptions{})
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.source.origin, s.source.label = source, source.String()
	err = s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
		if name == compare.Target {
			return embedded.Relation{}, nil
		}
		return p.attachSide(ctx, s, name, driver.AttachRequest{SchemaOnly: true, Progress: progress})
	})
	return s.source.Schema(), s.explain(ctx, err)
}
