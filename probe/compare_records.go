package probe

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model/compare"
	"driftline/probe/internal/backend/arrowrows"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows"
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
	return newComparison(rows.CompareReaders(ctx, settings, readRecords(source), readRecords(target), opts.forRows()))
}

func readRecords(records array.RecordReader) rows.Reader {
	return func(ctx context.Context, engine *embedded.Engine, progress func(int64)) (embedded.Relation, error) {
		return arrowrows.Load(ctx, engine, records, progress)
	}
}
