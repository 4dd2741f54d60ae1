package rowsql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"driftline/model/compare"
	"driftline/probe/internal/rows/canon"
)

// A Query is a plan, compiled for one engine and two tables. Its statements
// never use a column's own name: column i is the ith of [Columns].
type Query struct {
	plan    compare.Plan
	dialect Dialect
	tables  [2]Table
	sides   map[compare.Side]*side
	matches []Condition // of the compared columns
	// numbered has each side's rows with the numbers of their pairs, if they cancel. See [Query.Cancelling].
	numbered map[compare.Side]string
	// parts has the query itself, if it is one of several. See [Query.Parts].
	parts []*Query
}

// A side selects column i as read as r<i>, and after its steps as v<i>.
type side struct {
	sql string
	// names are those of all that it selects.
	names  []string
	guards []Guard
}

// A Guard finds the values for which a step stops the run.
type Guard struct {
	Column compare.Column
	Step   compare.Step
	// Inexact is set where the engine is at fault, and not the value.
	Inexact bool

	condition, value string
}

// BothSides lists the sides in the order in which they are checked.
var BothSides = [...]compare.Side{compare.Source, compare.Target}

// Columns lists a plan's keys, then its compared columns, then those of one side only.
func Columns(plan compare.Plan) []compare.Column {
	return slices.Concat(plan.Keys, plan.Compared, plan.SourceOnly, plan.TargetOnly)
}

// Compile compiles a plan. An error is a [*compare.ConfigError].
func Compile(plan compare.Plan, dialect Dialect, source, target Table) (*Query, error) {
	q := &Query{plan: plan, dialect: dialect, tables: [2]Table{source, target}, sides: map[compare.Side]*side{}}
	for i, table := range q.tables {
		var err error
		if q.sides[BothSides[i]], err = q.compileSide(BothSides[i], table); err != nil {
			return nil, err
		}
	}
	for _, key := range plan.Keys {
		if err := dialect.Pairs(key.Source.Type); err != nil {
			return nil, refusal(key, err)
		}
	}
	for i, column := range plan.Compared {
		i += len(plan.Keys)
		s := Value{fmt.Sprintf("s.v%d", i), column.Source.Type}
		t := Value{fmt.Sprintf("t.v%d", i), column.Target.Type}
		match, err := dialect.Match(column.Match, s, t)
		if err != nil {
			return nil, refusal(column, err)
		}
		q.matches = append(q.matches, withNulls(match, column, i))
	}
	return q, nil
}

func refusal(column compare.Column, cause error) error {
	message := fmt.Sprintf("the column %q: %v", column.Name, cause)
	if column.Rule >= 0 {
		message += fmt.Sprintf(" (rules -> %d)", column.Rule)
	}
	return &compare.ConfigError{Message: message}
}

// compileSide gives each step a SELECT of its own, so that a step may use its input many times.
func (q *Query) compileSide(name compare.Side, table Table) (*side, error) {
	compiled := &side{names: []string{"here"}}
	layers := [][]string{nil}
	var results []string
	for i, column := range Columns(q.plan) {
		operand := column.On(name)
		if operand == nil {
			continue
		}
		value := fmt.Sprintf("r%d", i)
		layers[0] = append(layers[0], table.Columns[operand.Index]+" AS "+value)
		compiled.names = append(compiled.names, value, fmt.Sprint("v", i))
		for n, step := range operand.Steps {
			transform, err := q.dialect.StepAmong(operand.Steps, n, value)
			if err != nil {
				return nil, refusal(column, err)
			}
			result, shown := stepResult(i, n+1), Value{value, step.From}
			if transform.Inexact != "" {
				compiled.guards = append(compiled.guards, Guard{
					column, step, true, transform.Inexact, q.dialect.Text(shown),
				})
			}
			if transform.Fails {
				compiled.guards = append(compiled.guards, Guard{
					column, step, false, fmt.Sprintf("%s IS NOT NULL AND %s IS NULL", value, result),
					q.dialect.Text(shown),
				})
			}
			if len(layers) == n+1 {
				layers = append(layers, []string{"*"})
			}
			layers[n+1] = append(layers[n+1], transform.SQL+" AS "+result)
			compiled.names = append(compiled.names, result)
			value = result
		}
		results = append(results, fmt.Sprintf("%s AS v%d", value, i))
	}
	if layers[0] == nil {
		layers[0] = []string{"1 AS no_column"}
	}
	compiled.sql = table.From
	for _, layer := range append(layers, append([]string{"*", "1 AS here"}, results...)) {
		compiled.sql = fmt.Sprintf("(SELECT %s\nFROM %s x)", list(layer), compiled.sql)
	}
	return compiled, nil
}

// stepResult names column i after its first n steps.
func stepResult(i, n int) string { return strings.TrimSuffix(fmt.Sprintf("r%d_%d", i, n), "_0") }

func isParse(step compare.Step) bool { return step.Op == compare.OpParseTime }

// withNulls makes a condition hold for any pair of values, and never be NULL.
func withNulls(match Condition, column compare.Column, i int) Condition {
	bothNull := "false"
	if column.Match.NullsMatch {
		bothNull = fmt.Sprintf("s.v%d IS NULL AND t.v%[1]d IS NULL", i)
	}
	match.SQL = fmt.Sprintf("CASE WHEN s.v%d IS NULL OR t.v%[1]d IS NULL THEN %s ELSE coalesce(%s, false) END",
		i, bothNull, match.SQL)
	if column.Match.NullsMatch && match.NullSafe != "" {
		match.SQL = match.NullSafe
	}
	if match.Inexact != "" {
		match.Inexact = fmt.Sprintf("s.v%d IS NOT NULL AND t.v%[1]d IS NOT NULL AND %s", i, match.Inexact)
	}
	if match.Lossy != "" {
		match.Lossy = fmt.Sprintf("s.v%d IS NOT NULL AND %s AND %s", i, match.SQL, match.Lossy)
	}
	const lostText = "datetime_format reads what does not fit it as NULL"
	switch misfit := misfits(column, i); {
	case misfit == "" || !column.Match.NullsMatch:
	case match.Lossy == "":
		match.Lossy, match.Loss = misfit, lostText
	default:
		match.Lossy, match.Loss = anyOf([]string{match.Lossy, misfit}), canon.JoinLosses(match.Loss, lostText)
	}
	return match
}

// misfits finds the pairs that were unequal until datetime_format made both NULL.
func misfits(column compare.Column, i int) string {
	var texts, present []string
	for _, name := range BothSides {
		steps := column.On(name).Steps
		if n := slices.IndexFunc(steps, isParse); n >= 0 {
			text := fmt.Sprintf("%c.%s", name[0], stepResult(i, n))
			texts = append(texts, text)
			present = append(present, text+" IS NOT NULL")
		}
	}
	switch len(texts) {
	case 0:
		return ""
	case 2:
		present[0] = fmt.Sprintf("%s IS DISTINCT FROM %s", texts[0], texts[1])
	}
	return fmt.Sprintf("s.v%d IS NULL AND t.v%[1]d IS NULL AND %s", i, present[0])
}

// KeysOnly is the query without its other columns, whose mere mention costs the engine time on a wide table.
func (q *Query) KeysOnly() (*Query, error) {
	return Compile(compare.Plan{Keys: q.plan.Keys}, q.dialect, q.tables[0], q.tables[1])
}

// Side is a subquery of one side's rows: column i as read is r<i>, and after its steps v<i>.
func (q *Query) Side(name compare.Side) string { return q.sides[name].sql }

// Matches has a condition for each compared column, over the sides as s and t. None is ever NULL.
func (q *Query) Matches() []Condition { return q.matches }

// Join pairs the sides, as s and t. Unless the query cancels, a row with no key,
// or with a NULL in its key, pairs with nothing.
func (q *Query) Join(kind string) string {
	source, target, pairs := q.Side(compare.Source), q.Side(compare.Target), q.keys("s.v# = t.v#")
	if q.Cancels() {
		source, target = q.numbered[compare.Source], q.numbered[compare.Target]
		pairs = []string{"s.pair_place = t.pair_place", "s.pair = t.pair"}
	} else if len(pairs) == 0 {
		pairs = []string{"false"}
	}
	return fmt.Sprintf("%s s\n%s JOIN %s t\nON %s", source, kind, target, strings.Join(pairs, " AND "))
}

// keys fills in a pattern for each key, with its position in place of "#".
func (q *Query) keys(pattern string) []string { return numbered(pattern, 0, len(q.plan.Keys)) }

func numbered(pattern string, first, count int) []string {
	filled := make([]string, count)
	for i := range filled {
		filled[i] = strings.ReplaceAll(pattern, "#", strconv.Itoa(first+i))
	}
	return filled
}

func list(items ...[]string) string { return strings.Join(slices.Concat(items...), ", ") }

// anyOf joins conditions as a balanced tree, which no parser finds too deep.
func anyOf(conditions []string) string {
	switch n := len(conditions); n {
	case 0:
		return "false"
	case 1:
		return conditions[0]
	default:
		return fmt.Sprintf("(%s OR %s)", anyOf(conditions[:n/2]), anyOf(conditions[n/2:]))
	}
}

func countIf(condition string) string {
	return fmt.Sprintf("count(CASE WHEN %s THEN 1 END)", condition)
}
