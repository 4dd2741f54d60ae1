package rows

import (
	"context"
	"regexp"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// chooseKey sets the key of settings that leave it to be inferred: a declared primary key, else a declared
// unique key, else a column that is unique on both sides, else none. With schemaOnly it tries no column.
func (s *sides) chooseKey(ctx context.Context, at site, settings *compare.Settings, schemaOnly bool) error {
	if !settings.InferKeys || len(settings.PrimaryKeys) > 0 {
		return nil
	}
	everyColumn := *settings
	everyColumn.OnlyColumns = nil
	// A tolerance for all numbers spares the key, which it needs in order to pair rows at all.
	everyColumn.DefaultAbsoluteTolerance, everyColumn.DefaultRelativeTolerance = 0, 0
	keyless, err := prepare(s, at, everyColumn)
	if err != nil {
		return err
	}
	s.readStructures(ctx)
	key, choice := keyless.declaredKey(), compare.NoKey
	switch {
	case key.names != nil:
		choice = key.choice
	case !schemaOnly:
		candidates := slices.DeleteFunc(keyless.candidates(), func(n int) bool {
			return isTolerated(keyless.plan.Compared[n], *settings)
		})
		if key.names, err = keyless.uniqueColumns(ctx, candidates, 1); key.names != nil {
			choice = compare.UniqueColumn
		}
	}
	settings.PrimaryKeys, settings.InferKeys = key.names, false
	s.keyChoice = choice
	return err
}

type declaredKey struct {
	names  []string
	choice compare.KeyChoice
}

// declaredKey finds, among the columns of a keyless comparison, a key that either side declares.
func (c *Comparison) declaredKey() declaredKey {
	for _, name := range rowsql.BothSides {
		if names := c.asKey(name, c.on(name).structure.PrimaryKey()); names != nil {
			return declaredKey{names, compare.DeclaredPrimaryKey}
		}
	}
	for _, name := range rowsql.BothSides {
		for _, key := range c.on(name).structure.UniqueKeys() {
			if names := c.asKey(name, key); names != nil {
				return declaredKey{names, compare.DeclaredUniqueKey}
			}
		}
	}
	return declaredKey{}
}

// asKey gives the aligned names of a side's columns, or nil unless all can be a key.
func (c *Comparison) asKey(side compare.Side, columns []string) (names []string) {
	for _, stored := range columns {
		n := slices.IndexFunc(c.plan.Compared, func(column compare.Column) bool { return column.On(side).Name == stored })
		if n < 0 || !c.canBeKey(n) {
			return nil
		}
		names = append(names, c.plan.Compared[n].Name)
	}
	return names
}

// canBeKey reports whether the nth compared column matches only when equal, so that as a key it means the same.
func (c *Comparison) canBeKey(n int) bool {
	match := c.plan.Compared[n].Match
	return match.Method != compare.Never && !rowsql.IsLoose(match)
}

// namedLikeAKey matches id, order_id, OrderID, sku_code and their like.
var namedLikeAKey = regexp.MustCompile(`(?i:(^|[\W_])(id|key|code|uuid|guid|no|number))$|[a-z](Id|ID|Key)$`)

// isTolerated reports whether a tolerance for all numbers was meant for a column, which then makes no key.
func isTolerated(column compare.Column, settings compare.Settings) bool {
	source, target := column.Source.Type.Kind, column.Target.Type.Kind
	switch {
	case !source.IsNumeric() && !target.IsNumeric(), namedLikeAKey.MatchString(column.Name):
		return false
	case source.IsInteger() && target.IsInteger():
		return settings.DefaultAbsoluteTolerance >= 1 || settings.DefaultRelativeTolerance > 0
	}
	return settings.DefaultAbsoluteTolerance > 0 || settings.DefaultRelativeTolerance > 0
}

// candidates lists the compared columns that could be a key, the likeliest first.
func (c *Comparison) candidates() []int {
	var ranks [3][]int
	for n, column := range c.plan.Compared {
		isOf := func(kinds ...model.Kind) bool {
			return slices.Contains(kinds, column.Source.Type.Kind) || slices.Contains(kinds, column.Target.Type.Kind)
		}
		switch {
		case !c.canBeKey(n), c.query.Matches()[n].Lossy != "": // a key's lossy matches would not be counted
		case isOf(model.Array, model.Struct, model.Boolean), hasManySpellings(column.Match.Meaning):
		case namedLikeAKey.MatchString(column.Name):
			ranks[0] = append(ranks[0], n)
		case isOf(model.Float32, model.Float64):
			ranks[2] = append(ranks[2], n)
		default:
			ranks[1] = append(ranks[1], n)
		}
	}
	return slices.Concat(ranks[:]...)
}

// hasManySpellings reports whether a column holds documents or intervals, which as a key a server pairs by their text.
func hasManySpellings(meaning *compare.Meaning) bool {
	kinds := []model.Kind{model.JSON, model.JSONB, model.Interval}
	return meaning != nil && (slices.Contains(kinds, meaning.Source.Kind) || slices.Contains(kinds, meaning.Target.Kind))
}

// keySample is how many of a side's rows rule out most columns as keys, before the rest are tried on every row.
const keySample = 10000

// uniqueColumns names up to limit of some compared columns that on both sides hold no NULL and no value twice.
func (c *Comparison) uniqueColumns(ctx context.Context, candidates []int, limit int) (names []string, _ error) {
	var large []compare.Side
	for _, side := range rowsql.BothSides {
		var left []int
		var rows int64
		for some := range slices.Chunk(candidates, 128) {
			unique, sampled, err := c.uniqueInSample(ctx, side, some)
			if err != nil {
				return nil, err
			}
			left, rows = append(left, unique...), max(rows, sampled)
		}
		candidates = left
		if rows == keySample {
			large = append(large, side)
		}
	}
	for _, n := range candidates {
		isUnique, err := c.isUnique(ctx, n, large)
		if err != nil {
			return nil, err
		}
		if isUnique {
			names = append(names, c.plan.Compared[n].Name)
		}
		if len(names) == limit {
			break
		}
	}
	return names, nil
}

// uniqueInSample gives those of some columns that are unique in a side's first rows, and how many rows those are.
func (c *Comparison) uniqueInSample(
	ctx context.Context, side compare.Side, columns []int,
) (unique []int, rows int64, _ error) {
	counts, err := c.site.countDistinct(ctx, c, side, columns, keySample)
	if embedded.OutOfMemory(err) { // a column of such large values would make no key
		for i := 0; i < len(columns) && len(columns) > 1; i++ {
			alone, sampled, err := c.uniqueInSample(ctx, side, columns[i:i+1])
			if err != nil {
				return nil, 0, err
			}
			unique, rows = append(unique, alone...), max(rows, sampled)
		}
		return unique, rows, nil
	}
	if err != nil {
		return nil, 0, err
	}
	for i, n := range columns {
		if counts[1+i] == counts[0] {
			unique = append(unique, n)
		}
	}
	return unique, counts[0], nil
}

func (c *Comparison) isUnique(ctx context.Context, n int, sides []compare.Side) (bool, error) {
	for _, side := range sides {
		counts, err := c.site.countDistinct(ctx, c, side, []int{n}, 0)
		if err != nil || counts[1] != counts[0] {
			return false, err
		}
	}
	return true, nil
}

// CandidateKeys returns a declared primary key, or else the columns that are unique on both sides.
func CandidateKeys(ctx context.Context, source, target model.Source, opts Options) (declared, unique []string, _ error) {
	// Strict types let any two columns be planned, and nothing is compared here.
	settings := compare.Settings{AnyKeys: true, StrictTypes: true}
	s, err := openSides(ctx, compare.Config{Source: source, Target: target}, opts)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	if declared = s.sharedPrimaryKey(ctx); declared != nil {
		return declared, nil, nil
	}
	if err := s.readAll(ctx, settings, false); err != nil {
		return nil, nil, s.failure(ctx, err)
	}
	c, err := prepare(s, newLocal(s), settings)
	if err != nil {
		return nil, nil, nil //nolint:nilerr // the sides have no column in common
	}
	every := make([]int, len(c.plan.Compared))
	for n := range every {
		every[n] = n
	}
	unique, err = c.uniqueColumns(ctx, every, len(every))
	return nil, unique, s.failure(ctx, err)
}

// sharedPrimaryKey is a side's primary key, if the other has its columns. A side that cannot be read has none.
func (s *sides) sharedPrimaryKey(ctx context.Context) []string {
	if len(s.source.origin.Table)+len(s.target.origin.Table) == 0 {
		return nil
	}
	var keys [][]string
	var schemas []model.Schema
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
