package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"driftline/model"
)

const periodColumns = "p.id, p.first_seen, p.last_seen, c.columns"

// Timelines returns what has been seen of each request's source.
func (l Log) Timelines(ctx context.Context, reqs []model.Request) ([]model.Timeline, error) {
	names := newNamer()
	keys := make([]hash, len(reqs))
	for i, req := range reqs {
		keys[i] = names.key(req)
	}
	timelines := make([]model.Timeline, len(reqs))
	var at int
	return timelines, l.periods(ctx, `SELECT asked.key, `+periodColumns+` FROM json_each(?) asked
		CROSS JOIN periods p ON p.source = unhex(asked.value) CROSS JOIN schemas c ON c.digest = p.schema ORDER BY p.id`,
		[]any{keyList(keys)}, []any{&at}, func(period model.Period) { timelines[at] = append(timelines[at], period) })
}

// Sources returns the name of every source in the log, sorted, and its timeline.
// A source that is read in two ways, as by xorq's rules and by ours, has two.
func (l Log) Sources(ctx context.Context) (names []string, timelines []model.Timeline, err error) {
	var key, previous, name string
	err = l.periods(ctx, `SELECT s.key, s.name, `+periodColumns+` FROM sources s
		JOIN periods p ON p.source = s.key JOIN schemas c ON c.digest = p.schema ORDER BY s.name, s.key, p.id`,
		nil, []any{&key, &name}, func(period model.Period) {
			if key != previous {
				names = append(names, name)
				timelines = append(timelines, nil)
				previous = key
			}
			timelines[len(timelines)-1] = append(timelines[len(timelines)-1], period)
		})
	return names, timelines, err
}

// periods runs a query whose columns are those for fields, and then periodColumns.
func (l Log) periods(ctx context.Context, query string, args, fields []any, use func(model.Period)) error {
	var id, first, last int64
	var columns sql.NullString
	decoded := map[string]model.Schema{}
	return l.read(ctx, func(s *session) error {
		return s.each(query, args, append(fields, &id, &first, &last, &columns), func() error {
			schema, known := decoded[columns.String]
			if !known && columns.Valid {
				if err := json.Unmarshal([]byte(columns.String), &schema); err != nil {
					return damaged(err)
				}
				decoded[columns.String] = schema
			}
			use(model.Period{
				ID:      id,
				First:   time.UnixMilli(first),
				Last:    time.UnixMilli(last),
				Missing: !columns.Valid,
				Schema:  schema,
			})
			return nil
		})
	})
}
