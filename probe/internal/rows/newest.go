package rows

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// Newest returns the greatest instant in a column of a source, or the zero time if it has none.
func Newest(ctx context.Context, source model.Source, column string, opts Options) (time.Time, error) {
	s, err := openSides(ctx, compare.Config{Source: source}, opts)
	if err != nil {
		return time.Time{}, err
	}
	defer s.close()
	err = s.load(ctx, func(ctx context.Context, name compare.Side, progress func(int64)) (embedded.Relation, error) {
		if name == compare.Target {
			return embedded.Relation{}, nil
		}
		return s.attach(ctx, name, driver.AttachRequest{Progress: progress})
	})
	if err != nil {
		return time.Time{}, s.failure(ctx, err)
	}
	at := slices.IndexFunc(s.source.Columns, func(c embedded.Column) bool { return strings.EqualFold(c.Name, column) })
	if at < 0 {
		return time.Time{}, compare.ConnectorErrorf("%s has no column %s", source, column)
	}
	query := fmt.Sprintf("SELECT count(%[1]s), max(TRY_CAST(%[1]s::VARCHAR AS TIMESTAMPTZ)) FROM %s",
		"("+s.source.Columns[at].SQL+")", s.source.From)
	var values int64
	var newest sql.NullTime
	err = s.Engine.DB.QueryRowContext(ctx, query).Scan(&values, &newest)
	if err == nil && values > 0 && !newest.Valid {
		return time.Time{}, &compare.ConfigError{
			Message: fmt.Sprintf("the time of loading is %s, and not a timestamp", s.source.Columns[at].Type),
		}
	}
	return newest.Time, s.failure(ctx, err)
}
