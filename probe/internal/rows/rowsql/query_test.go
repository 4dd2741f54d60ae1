package rowsql_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

var (
	integer = model.Type{Kind: model.Int64}
	text    = model.Type{Kind: model.String}
)

// A fixture compiles comparisons of two tables with one schema, and runs their statements.
type fixture struct {
	*testing.T
	engine *embedded.Engine
	schema model.Schema
}

// newFixture has the key id, and then a column of each type, named v1, v2 and so on.
func newFixture(t *testing.T, types ...model.Type) fixture {
	engine, err := embedded.Open(t.Context(), embedded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	schema := model.Schema{{Name: "id", Type: integer}}
	for i, columnType := range types {
		schema = append(schema, model.Column{Name: fmt.Sprint("v", i+1), Type: columnType})
	}
	return fixture{t, engine, schema}
}

// table spells rows such as "(1, 'a'), (2, NULL)".
func (f fixture) table(rows string) rowsql.Table {
	table := rowsql.Table{From: "(FROM (VALUES " + rows + "))"}
	for i, column := range f.schema {
		table.Columns = append(table.Columns, fmt.Sprintf("CAST(col%d AS %s)", i, embedded.StorageType(column.Type)))
	}
	return table
}

func (f fixture) plan(rules ...compare.Rule) compare.Plan {
	f.Helper()
	settings := compare.DefaultSettings("id")
	settings.Rules = rules
	plan, err := compare.Resolve(settings, compare.Input{Schema: f.schema}, compare.Input{Schema: f.schema})
	if err != nil {
		f.Fatal(err)
	}
	return plan
}

func (f fixture) compile(source, target string, rules ...compare.Rule) *rowsql.Query {
	f.Helper()
	query, err := rowsql.Compile(f.plan(rules...), rowsql.NewEmbedded(f.engine), f.table(source), f.table(target))
	if err != nil {
		f.Fatal(err)
	}
	return query
}

// expect checks what a statement selects, given as in "1 a; 2 NULL".
func (f fixture) expect(statement, want string) {
	f.Helper()
	var row string
	var rows []string
	const asText = "SELECT concat_ws(' ', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::VARCHAR, 'NULL') FROM (%s))"
	err := f.engine.Each(f.Context(), fmt.Sprintf(asText, statement), []any{&row}, func() { rows = append(rows, row) })
	if err != nil {
		f.Fatalf("%v\n%s", err, statement)
	}
	if got := strings.Join(rows, "; "); got != want {
		f.Errorf("got  %s\nwant %s", got, want)
	}
}

// differences selects the kind, the key and the two values of the first column, in order.
func differences(query *rowsql.Query) string {
	return fmt.Sprintf("SELECT ['%s', '%s', '%s'][kind + 1] AS word, k0, sr1, tr1 FROM (%s) ORDER BY k0, word, sr1, tr1",
		rowsql.Kinds[0], rowsql.Kinds[1], rowsql.Kinds[2], query.Differences())
}

func TestDifferencesListsEachKindOfRow(t *testing.T) {
	f := newFixture(t, text)
	query := f.compile(
		"(1, 'same'), (2, 'old'), (3, 'gone'), (5, NULL), (6, NULL), (7, '')",
		"(1, 'same'), (2, 'new'), (4, 'come'), (5, NULL), (6, 'set'), (7, NULL)")
	f.expect(differences(query),
		"changed 2 old new; removed 3 gone NULL; added 4 NULL come; changed 6 NULL set; changed 7  NULL")
}

// The example is that of the comment on Cancelling.
func TestEqualRowsCancelBeforeTheRestPair(t *testing.T) {
	f := newFixture(t, text)
	query, err := f.compile(
		"(1, 'a'), (1, 'b'), (2, 'a'), (NULL, 'a')",
		"(1, 'a'), (1, 'c'), (2, 'a'), (2, 'a'), (NULL, 'b')").Cancelling()
	if err != nil {
		t.Fatal(err)
	}
	f.expect(differences(query), "changed 1 b c; added 2 NULL a; added NULL NULL b; removed NULL a NULL")
}

// drawSide gives some of the keys below n one of a few values.
func drawSide(random *rand.Rand, n int) (values map[int]string, rows string) {
	values = map[int]string{}
	var spelled []string
	for key := range n {
		if key == 0 || random.IntN(4) > 0 {
			values[key] = []string{"NULL", "0", "1"}[random.IntN(3)]
			spelled = append(spelled, fmt.Sprintf("(%d, %s)", key, values[key]))
		}
	}
	return values, strings.Join(spelled, ", ")
}

// A server is sent Tally, and the local engine Differences. Both must count what a loop does.
func TestBothWaysOfCountingAgreeWithALoop(t *testing.T) {
	f := newFixture(t, integer)
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		source, sourceRows := drawSide(random, 20)
		target, targetRows := drawSide(random, 20)
		var pairs, changed int
		for key, value := range source {
			if other, paired := target[key]; paired {
				pairs++
				if other != value {
					changed++
				}
			}
		}
		removed, added := len(source)-pairs, len(target)-pairs

		query := f.compile(sourceRows, targetRows)
		tally, _, _ := query.Tally(true)
		f.expect(tally, fmt.Sprint(len(source), len(target), pairs+removed+added, pairs, changed, changed))
		f.expect(fmt.Sprintf("SELECT count(*) FILTER (%s) c, count(*) FILTER (%s) r, count(*) FILTER (%s) a FROM (%s)",
			rowsql.IsKind(compare.Changed), rowsql.IsKind(compare.Removed), rowsql.IsKind(compare.Added),
			query.Differences()), fmt.Sprint(changed, removed, added))
	}
}

func TestOnlyTheSampleBringsValuesBack(t *testing.T) {
	f := newFixture(t, text)
	query := f.compile("(1, 'a'), (2, 'b'), (3, 'c')", "(1, 'x'), (2, 'y'), (4, 'z')")
	f.expect("SELECT k0, s1, t1 FROM ("+query.Sample(1)+")", "1 a x")
	const values = "SELECT k0, s1, t1 FROM (%s) ORDER BY k0"
	f.expect(fmt.Sprintf(values, query.AllKeys(1)), "1 a x; 2 NULL NULL; 3 NULL NULL; 4 NULL NULL")
	f.expect(fmt.Sprintf(values, query.AllKeys(0)), "1 NULL NULL; 2 NULL NULL; 3 NULL NULL; 4 NULL NULL")
}

func TestChecksFindRepeatedKeysAndFailedCasts(t *testing.T) {
	f := newFixture(t, text)
	query := f.compile("(1, '1'), (1, 'x'), (2, NULL), (NULL, 'y'), (NULL, 'x')", "(1, '1')",
		compare.Rule{ColumnNames: []string{"v1"}, CastTo: compare.CastInt64})
	f.expect(query.CountRepeats(compare.Source), "4")
	f.expect(query.CountRepeats(compare.Target), "0")
	f.expect(query.RepeatedKeys(compare.Source, 5), "2 1; 2 NULL")

	guards, counts := query.Guards(compare.Source)
	f.expect(counts, "3")
	f.expect(query.Offenders(compare.Source, guards[0], 5), "x; y")
}

func TestARowThatDiffersInTwoPartsCountsOnce(t *testing.T) {
	const width = 410
	f := newFixture(t, slices.Repeat([]model.Type{integer}, width)...)
	row := func(key, first, last int) string {
		return fmt.Sprintf("(%d, %d, %s%d)", key, first, strings.Repeat("0, ", width-2), last)
	}
	parts, err := f.compile(
		strings.Join([]string{row(1, 0, 0), row(2, 0, 0), row(3, 0, 0), row(4, 0, 0)}, ", "),
		strings.Join([]string{row(1, 0, 0), row(2, 1, 0), row(3, 0, 1), row(4, 1, 1)}, ", ")).Parts()
	if err != nil || len(parts) != 2 {
		t.Fatalf("got %d parts and %v", len(parts), err)
	}
	if compared := len(parts[0].Matches()) + len(parts[1].Matches()); compared != width {
		t.Errorf("the parts compare %d columns", compared)
	}
	if err := f.engine.ExpectColumns(t.Context(), width); err != nil {
		t.Fatal(err)
	}
	f.expect(parts[0].CountChanged(), "3")
}

func TestNamesStayOutOfSQLAndSettingsStayText(t *testing.T) {
	const odd = `x"; '%s' # \`
	f := newFixture(t, text)
	f.schema[1].Name = "name " + odd
	query := f.compile("(1, "+embedded.Literal(odd)+"), (2, 'x')", "(1, NULL), (2, NULL)",
		compare.Rule{ColumnNames: []string{f.schema[1].Name}, NullValues: []any{odd}})
	if strings.Contains(query.Differences(), "name") {
		t.Errorf("the column's name is in\n%s", query.Differences())
	}
	f.expect(differences(query), "changed 2 x NULL")
}

func TestADialectRefusesAStepByName(t *testing.T) {
	f := newFixture(t, text)
	bare := &rowsql.Server{Name: "Bare", String: func(text string) (string, bool) { return strconv.Quote(text), true }}
	unknown := f.plan()
	unknown.Compared[0].Source.Steps = []compare.Step{{Op: "reverse", From: text, To: text}}
	for _, c := range []struct {
		dialect rowsql.Dialect
		plan    compare.Plan
		want    string
	}{
		{rowsql.NewEmbedded(f.engine), unknown, "reverse"},
		{bare, unknown, "reverse"},
		{
			bare, f.plan(compare.Rule{ColumnNames: []string{"v1"}, CaseInsensitive: new(true)}),
			`the column "v1": Bare cannot apply case_insensitive exactly`,
		},
	} {
		_, err := rowsql.Compile(c.plan, c.dialect, f.table("(1, 'a')"), f.table("(1, 'a')"))
		if _, ok := errors.AsType[*compare.ConfigError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAKeyIsUniqueOnlyAsItIsStored(t *testing.T) {
	f := newFixture(t, text)
	cast := f.plan(compare.Rule{ColumnNames: []string{"id"}, CastTo: compare.CastFloat64})
	for _, c := range []struct {
		plan     compare.Plan
		enforced []string
		want     bool
	}{
		{f.plan(), []string{"id"}, true},
		{f.plan(), []string{"id", "v1"}, false},
		{f.plan(), nil, false},
		{cast, []string{"id"}, false}, // two large integers may become one float
	} {
		if got := rowsql.IsUniqueBy(c.plan, compare.Source, c.enforced); got != c.want {
			t.Errorf("with %v enforced, got %v", c.enforced, got)
		}
	}
}
