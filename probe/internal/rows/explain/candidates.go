package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// mismatches are the pairs that differ in one column.
type mismatches struct {
	*Result
	column   compare.Column
	position int
	count    int64
	// from selects their values, after the column's transforms, as source and target.
	// sample selects some of them: enough to choose a candidate by, which is then counted on all.
	from, sample   string
	source, target rowsql.Value
}

// mismatchesOf takes the nth compared column.
func (r *Result) mismatchesOf(n int) mismatches {
	i := len(r.Plan.Keys) + n
	source := r.Rows.Compared(compare.Source, i)
	target := r.Rows.Compared(compare.Target, i)
	const sampleSize = 2000
	count := r.Summary.Columns[n].Mismatches
	pairs := fmt.Sprintf("SELECT %s AS source, %s AS target FROM %s WHERE %s",
		source.SQL, target.SQL, r.Rows.Table, r.Rows.Differs(i))
	return mismatches{
		Result: r, column: r.Plan.Compared[n], position: i, count: count,
		from:   "(" + pairs + ")",
		sample: fmt.Sprintf("(%s AND hash(%s) %% %d = 0)", pairs, r.Rows.KeyOrder(), max(1, count/sampleSize)),
		source: rowsql.Value{SQL: "source", Type: source.Type}, target: rowsql.Value{SQL: "target", Type: target.Type},
	}
}

func (m mismatches) both(is func(model.Kind) bool) bool {
	return is(m.source.Type.Kind) && is(m.target.Type.Kind)
}

func isText(kind model.Kind) bool { return kind == model.String }

// candidates proposes what suits the column's types, then null values, then both together.
func (m mismatches) candidates(ctx context.Context, opts SuggestOptions) (proposed []candidate, err error) {
	var changes []compare.Rule
	var largestGap float64
	switch {
	case m.both(model.Kind.IsNumeric):
		changes, largestGap, err = m.tolerance(ctx, opts)
	case m.both(isText):
		changes, err = m.folding(ctx)
	default:
		changes, err = m.datetimeFormat(ctx)
	}
	if err != nil {
		return nil, err
	}
	sentinels, err := m.sentinels(ctx)
	for _, change := range changes {
		proposed = append(proposed, m.propose(change, largestGap)...)
	}
	if len(sentinels) > 0 {
		proposed = append(proposed, m.propose(compare.Rule{NullValues: sentinels}, 0)...)
		if len(changes) > 0 {
			changes[0].NullValues = sentinels
			proposed = append(proposed, m.propose(changes[0], largestGap)...)
		}
	}
	return proposed, err
}

// apply is the SQL of a step on text that the local engine never refuses.
func (m mismatches) apply(step compare.Step, text string) string {
	step.From = model.Type{Kind: model.String}
	transform, _ := m.Dialect.Step(step, text)
	return transform.SQL
}

func (m mismatches) trimmed(text string) string {
	return m.apply(compare.Step{Op: compare.OpTrim, Trim: compare.TrimBoth}, text)
}

func (m mismatches) lowered(text string) string {
	return m.apply(compare.Step{Op: compare.OpLowercase}, text)
}

// folding proposes trimming and lowercasing, first the least that equates all that both would.
func (m mismatches) folding(ctx context.Context) (changes []compare.Rule, _ error) {
	var byTrimming, byLowering, byBoth int64
	err := m.Scan(ctx, "folding text", fmt.Sprintf("SELECT count(*) FILTER (s = t), "+
		"count(*) FILTER (%s = %s), count(*) FILTER (%s = %s) FROM (SELECT *, %s AS s, %s AS t FROM %s)",
		m.lowered("source"), m.lowered("target"), m.lowered("s"), m.lowered("t"), m.trimmed("source"),
		m.trimmed("target"), m.from), &byTrimming, &byLowering, &byBoth)
	if byBoth > max(byTrimming, byLowering) {
		changes = append(changes, compare.Rule{WhitespaceMode: compare.TrimBoth, CaseInsensitive: new(true)})
	}
	if byTrimming > 0 {
		changes = append(changes, compare.Rule{WhitespaceMode: compare.TrimBoth})
	}
	if byLowering > byTrimming && byLowering == byBoth {
		changes = slices.Insert(changes, 0, compare.Rule{CaseInsensitive: new(true)})
	} else if byLowering > 0 {
		changes = append(changes, compare.Rule{CaseInsensitive: new(true)})
	}
	return changes, err
}

var datetimeFormats = []string{
	"%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
	"%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%d %H:%M",
	"%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M",
	"%d.%m.%Y %H:%M:%S", "%Y%m%d", "%d %b %Y", "%Y-%m-%d %H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f%#z",
}

// datetimeFormat proposes the format under which most text equals the date or timestamp that it faces.
func (m mismatches) datetimeFormat(ctx context.Context) ([]compare.Rule, error) {
	text, instant := m.source, m.target
	if !isText(text.Type.Kind) {
		text, instant = instant, text
	}
	if !isText(text.Type.Kind) || instant.Type.Kind != model.Date && instant.Type.Kind != model.Timestamp {
		return nil, nil
	}
	var counts []string
	for _, format := range datetimeFormats {
		parsed := m.apply(compare.Step{Op: compare.OpParseTime, Format: format}, text.SQL)
		counts = append(counts, fmt.Sprintf("count(*) FILTER (%s = TRY_CAST(%s AS TIMESTAMP))", parsed, instant.SQL))
	}
	equal := make([]int64, len(counts))
	err := m.Scan(ctx, "trying datetime formats", "SELECT "+strings.Join(counts, ", ")+" FROM "+m.sample,
		workspace.Pointers(equal)...)
	if err != nil || slices.Max(equal) == 0 {
		return nil, err
	}
	return []compare.Rule{{DatetimeFormat: datetimeFormats[slices.Index(equal, slices.Max(equal))]}}, nil
}

const (
	nullWords   = `'', '-', '--', '?', 'n/a', 'na', '#n/a', 'null', '(null)', '<null>', 'none', 'nil', 'nan'`
	nullNumbers = `-1, -9, -99, -999, -9999, -99999`
)

// sentinels lists the values that face a NULL and are commonly written for one.
func (m mismatches) sentinels(ctx context.Context) (found []any, _ error) {
	for _, pair := range [][2]rowsql.Value{{m.source, m.target}, {m.target, m.source}} {
		value, kind := pair[0].SQL, pair[0].Type.Kind
		condition := m.lowered(m.trimmed("value")) + " IN (" + nullWords + ")"
		if kind.IsNumeric() {
			value, condition = "CAST("+value+" AS DOUBLE)", "value IN ("+nullNumbers+")"
		} else if !isText(kind) {
			continue
		}
		var sentinel any
		query := fmt.Sprintf("FROM (SELECT DISTINCT %s AS value FROM %s WHERE %s IS NULL) WHERE %s",
			value, m.from, pair[1].SQL, condition)
		err := m.Engine.Each(ctx, query, []any{&sentinel}, func() {
			if number, ok := sentinel.(float64); ok && !kind.IsFloat() {
				sentinel = int64(number)
			}
			if !slices.ContainsFunc(found, func(known any) bool { return fmt.Sprint(known) == fmt.Sprint(sentinel) }) {
				found = append(found, sentinel)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b any) int { return cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)) })
	return found, nil
}
