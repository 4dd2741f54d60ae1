package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// CandidateKeys returns a declared primary key, or else the columns that are unique on both sides.
func CandidateKeys(ctx context.Context, source, target model.Source, opts Options) (declared, unique []string, _ error) {
	config := compare.Config{Source: source, Target: target}
	s, err := openSides(ctx, config, opts)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	if declared = s.declaredKey(ctx); declared != nil {
		return declared, nil, nil
	}
	if err := s.readAll(ctx, config.Settings, false); err != nil {
		return nil, nil, s.failure(ctx, err)
	}
	unique = slices.DeleteFunc(s.source.Schema().Names(), func(name string) bool {
		return s.target.Schema().Index(name) < 0
	})
	for _, name := range rowsql.BothSides {
		if unique, err = s.uniqueColumns(ctx, s.on(name), unique); err != nil {
			return nil, nil, s.failure(ctx, err)
		}
	}
	return nil, unique, nil
}

// declaredKey leaves it to the reading of the rows to report a side that cannot be read.
func (s *sides) declaredKey(ctx context.Context) []string {
	var keys [][]string
	var schemas []model.Schema
	if len(s.source.origin.Table)+len(s.target.origin.Table) == 0 {
		return nil
	}
	for _, name := range rowsql.BothSides {
		side := s.on(name)
		if side.origin.Query != "" {
			continue
		}
		if _, err := s.connect(ctx, side); err != nil {
			return nil
		}
		answer := side.conn.Schemas(ctx, []model.Request{{Source: side.origin, Reading: model.OwnReading}})[0]
		keys = append(keys, answer.PrimaryKey)
		schemas = append(schemas, answer.Schema)
	}
	for _, key := range keys {
		lacks := func(schema model.Schema) bool {
			return slices.ContainsFunc(key, func(name string) bool { return schema.Index(name) < 0 })
		}
		if len(key) > 0 && !slices.ContainsFunc(schemas, lacks) {
			return key
		}
	}
	return nil
}

// uniqueColumns rules out most columns on the first rows, then tries the rest one by one.
func (s *sides) uniqueColumns(ctx context.Context, side *side, names []string) (unique []string, err error) {
	var tests []string
	for _, name := range names {
		column := side.Columns[side.Schema().Index(name)]
		if column.LeadingZeros {
			column.SQL = column.DigitsSQL
		}
		tests = append(tests, fmt.Sprintf("count(DISTINCT %s) = count(*)", column.SQL))
	}
	passes := make([]bool, len(names))
	if len(names) > 0 {
		err = s.Scan(ctx, "sampling keys", fmt.Sprintf("SELECT %s FROM (FROM %s LIMIT 10000)",
			strings.Join(tests, ", "), side.From), workspace.Pointers(passes)...)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		if passes[i] {
			err = s.Scan(ctx, "trying a key", fmt.Sprintf("SELECT %s FROM %s", tests[i], side.From), &passes[i])
		}
		if passes[i] {
			unique = append(unique, names[i])
		}
	}
	return unique, err
}
