package excelfile

import (
	"database/sql/driver"
	"strconv"
	"time"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// Unite gives the types that hold every cell of some sheets, whose columns pair by name.
func Unite(sheets []*Sheet) (schema model.Schema) {
	kinds := map[string]cellKind{}
	for _, s := range sheets {
		for i, name := range s.Names {
			if _, seen := kinds[name]; !seen {
				schema = append(schema, model.Column{Name: name})
			}
			kinds[name] |= s.columns[i].kinds
			if s.opts.AllText {
				kinds[name] |= text
			}
		}
	}
	for i, column := range schema {
		schema[i].Type = typeOf(kinds[column.Name] &^ (gapWord | failure))
	}
	return schema
}

func typeOf(held cellKind) model.Type {
	switch {
	case held == 0:
	case held == boolean:
		return model.Type{Kind: model.Boolean}
	case held&^(boolean|whole) == 0:
		return model.Type{Kind: model.Int64}
	case held&^(boolean|whole|fraction) == 0:
		return model.Type{Kind: model.Float64}
	case held == date:
		return model.Type{Kind: model.Date}
	case held&^(date|moment) == 0:
		return model.Type{Kind: model.Timestamp, Scale: 3, HasScale: true}
	case held == clock:
		return model.Type{Kind: model.Time, Scale: 9, HasScale: true}
	case held&^(clock|duration) == 0:
		return model.Type{Kind: model.Interval, Unit: "ms"}
	}
	return model.Type{Kind: model.String}
}

// Rows streams the sheet's rows as the columns of a schema from [Unite].
func (s *Sheet) Rows(schema model.Schema) embedded.Rows {
	return func(yield func([]driver.Value, error) bool) {
		values, places := make([]driver.Value, len(schema)), make([]int, len(s.Names))
		for i, name := range s.Names {
			places[i] = schema.Index(name)
		}
		next := s.data.top
		for r, err := range s.rows() {
			for clear(values); s.opts.KeepEmptyRows && next < r.number; next++ {
				if !yield(values, nil) {
					return
				}
			}
			for i, column := range s.columns {
				c, kind := r.at(column.place), schema[places[i]].Type.Kind
				values[places[i]] = c.as(kind)
				s.columns[i].tally.count(c, kind)
			}
			next = r.number + 1
			if !yield(values, err) {
				return
			}
		}
	}
}

// as gives a cell's stored value in a column of some kind.
func (c cell) as(kind model.Kind) any {
	if c.kind == 0 || c.kind == failure || c.kind == gapWord && kind != model.String {
		return nil
	}
	switch kind {
	case model.Boolean:
		return c.number != 0
	case model.Int64, model.Interval:
		if c.text != "" {
			exact, _ := strconv.ParseInt(c.text, 10, 64)
			return exact
		}
		return int64(c.number)
	case model.Float64:
		return c.number
	case model.Date, model.Timestamp:
		return c.time()
	case model.Time:
		return int64(c.number) * int64(time.Millisecond)
	}
	return c.String()
}
