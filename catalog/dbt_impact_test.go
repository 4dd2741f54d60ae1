package catalog_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/dbt"
	"driftline/probe"
)

func sqlParser(t *testing.T) catalog.SQLParser {
	var parser probe.SQLParser
	t.Cleanup(func() { parser.Close() })
	return func(query string) ([]byte, error) { return parser.Parse(t.Context(), query) }
}

func columnsNamed(names string) (schema model.Schema) {
	for name := range strings.FieldsSeq(names) {
		name, isRetyped := strings.CutSuffix(name, "~")
		schema = append(schema, model.Column{Name: name, Type: model.Type{Kind: model.Int32, NotNull: isRetyped}})
	}
	return schema
}

var tableInSQL = regexp.MustCompile("[\\s.`\"]s[`\"]?\\.[`\"]?(\\w+)")

// projectOf has the sources s.t (a, b, c) and s.u (a, d, e), and the models m0, m1 and so on.
func projectOf(queries ...string) *dbt.Manifest {
	m := &dbt.Manifest{Adapter: "duckdb"}
	for _, name := range []string{"t", "u"} {
		m.Nodes = append(m.Nodes, &dbt.Node{ID: name, Kind: dbt.Source, SourceName: "s", Name: name, Schema: "s", Identifier: name})
	}
	for i, query := range queries {
		name := fmt.Sprint("m", i)
		n := &dbt.Node{ID: name, Kind: dbt.Model, Name: name, Schema: "s", Identifier: name, SQL: query}
		for _, table := range tableInSQL.FindAllStringSubmatch(query, -1) {
			n.DependsOn = append(n.DependsOn, table[1])
		}
		m.Nodes = append(m.Nodes, n)
	}
	return m
}

func TestAChangeReachesOnlyWhatItCanAffect(t *testing.T) {
	parse := sqlParser(t)
	const dropB, retypeB = "a c", "a b~ c"
	first := func(edit func(*dbt.Node)) func(*dbt.Manifest) { return func(m *dbt.Manifest) { edit(m.Nodes[2]) } }
	on := func(adapter string) func(*dbt.Manifest) { return func(m *dbt.Manifest) { m.Adapter = adapter } }
	for _, c := range []struct {
		after, models, want string
		edit                func(*dbt.Manifest)
	}{
		{after: dropB, models: "select a from s.t"},
		{after: dropB, models: "select b from s.t; select 1 from s.m0", want: "m0 breaks, m1 breaks"},
		{after: dropB, models: "select * from s.t; select a from s.m0", want: "m0 passes on b"},
		{after: dropB, models: "with x as (select * from s.t) select a from x"},
		{after: dropB, models: "select a as b from s.t; select b from s.m0"},
		{after: dropB, models: "select 'b' as x, count(*) from s.t -- b"},
		{after: dropB, models: "select a from s.t where exists (select 1 from s.u where d = b)", want: "m0 breaks"},
		{after: dropB, models: "select sum(a) over w from s.t window w as (partition by B)", want: "m0 breaks"},
		{after: dropB, models: "select array_agg(a order by b) filter (where c > 0) from s.t", want: "m0 breaks"},
		{after: dropB, models: "select * exclude (b) from s.t", want: "m0 breaks"},
		{after: dropB, models: "select * from s.t union all select * from s.u", want: "m0 breaks"},
		{after: dropB, models: "with x as (select b from s.t) select 1", want: "m0 may break"},
		{after: dropB, models: "select b from s.t, other.x", want: "m0 may break b"},
		{after: dropB, models: "select to_json(t) as j from s.t", want: "m0 may break j"},
		{after: dropB, models: "select y from s.t x(x, y)", want: "m0 may break y"},
		{after: dropB, models: "select count(*) as n from (select distinct * from s.t)", want: "m0 uses"},
		{after: dropB, models: "select columns('b.*') from s.t", want: "m0 may use"},
		{after: dropB, models: "select a from s.t pivot (sum(c) for a in (1))", want: "m0 may use"},
		{after: dropB, models: "selec a from s.t; select a from s.m0", want: "m0 may use, m1 may use"},
		{after: "b c", models: "select d from s.t join s.u using (a)", want: "m0 breaks"},
		{after: "b c", models: "select d from s.t natural join s.u", want: "m0 may break"},
		{after: "a b c d", models: "select * from s.t"},
		{after: "a b c d", models: "select * from s.t; select d from s.m0, s.u", want: "m0 passes on d, m1 breaks"},
		{after: "b a c", models: "select * from s.t; select a from s.m0"},
		{after: "b a c", models: "select * from s.u union all select * from s.t", want: "m0 uses a d"},
		{
			after: retypeB, models: "select a, b + 1 as x from s.t; select a from s.m0; select x as y from s.m0",
			want: "m0 uses x, m2 uses y",
		},
		{after: retypeB, models: "select a from s.t where b > 0; select a from s.m0", want: "m0 uses, m1 may use"},
		{
			after: retypeB, want: "m0 uses x y",
			models: "with recursive r(x, y) as (select a, b from s.t union all select y, x from r) select * from r",
		},
		{
			after: dropB, models: "select a from s.t",
			edit: first(func(n *dbt.Node) { n.SQL = "" }), want: "m0 may use",
		},
		{
			after: dropB, models: "select b from s.t",
			edit: first(func(n *dbt.Node) { n.DependsOn = nil }), want: "m0 breaks",
		},
		{after: dropB, models: "select 1 -- s.t", want: "m0 may use"},
		{
			after: dropB, models: "select * from s.t",
			edit: first(func(n *dbt.Node) { n.ContractEnforced = true }), want: "m0 breaks b",
		},
		{
			after: retypeB, models: "select * from s.t",
			edit: first(func(n *dbt.Node) { n.ContractEnforced = true }), want: "m0 may break b",
		},
		{
			after: "a b c d", models: "select * from s.t",
			edit: first(func(n *dbt.Node) { n.FailsOnSchemaChange = true }), want: "m0 may break d",
		},
		{after: retypeB, models: "select * from s.t", want: "m0 passes on b"},
		{after: retypeB, models: "select * from s.t union all select * from s.u", want: "m0 uses b"},
		{
			after: dropB, models: "select * from s.t",
			edit: first(func(n *dbt.Node) { n.Kind = dbt.Snapshot }), want: "m0 may break b",
		},
		{
			after: dropB, models: "select a from s.t",
			edit: first(func(n *dbt.Node) { n.Settings = "max(b)" }), want: "m0 may break",
		},
		{
			after: dropB, models: "select a from s.t", want: "m0 may use",
			edit: first(func(n *dbt.Node) { n.Template = "{% if is_incremental() %} where b > 0 {% endif %}" }),
		},
		{
			after: dropB, models: "select b from s.t", want: "m0 may break",
			edit: first(func(n *dbt.Node) { n.Template = "{{ adapter.get_columns_in_relation(x) }}" }),
		},
		{after: "a b c d", models: "selec * from s.t; select a from s.m0", want: "m0 may use, m1 may use"},
		{
			after: "a b c d", models: "select a, b, c from s.t", want: "m0 may use",
			edit: first(func(n *dbt.Node) { n.Template = "{{ adapter.get_columns_in_relation(x) }}" }),
		},
		{
			after: dropB, models: "select a from s.t", want: "s.t may break",
			edit: func(m *dbt.Manifest) { m.Nodes[0].Freshness.Field = "cast(B as timestamp)" },
		},
		{
			after: "a b c d", models: "select * from s.t", want: "m0 may use d",
			edit: first(func(n *dbt.Node) { n.Kind, n.Settings = dbt.Snapshot, "a\nall" }),
		},
		{after: dropB, models: "select b from t", want: "m0 may use"},
		{after: dropB, models: "select b from (select 1, 2) x, \"T\" as y", want: "m0 may use"},
		{after: dropB, models: "with x as (select 1), t as (select 1 as b) selec b from t"},
		{after: dropB, models: "selec a, t, 'from t' from x order by a, t -- from t"},
		{
			after: dropB, models: "select 1", want: "m0 may break",
			edit: first(func(n *dbt.Node) { n.Settings = "insert into log select b from s.t" }),
		},
		{
			after: dropB, models: "select 1", want: "m0 may use",
			edit: first(func(n *dbt.Node) { n.Template = "{% if x %} union select b from s.t {% endif %}" }),
		},
		{after: dropB, models: "select b:x.y::int as z from s.t", edit: on("snowflake"), want: "m0 breaks"},
		{after: dropB, models: "select a:b::int as z from s.t", edit: on("snowflake")},
		{after: dropB, models: "select \"b\" as x, a from `s.t`", edit: on("bigquery")},
		{after: dropB, models: "select * except (b) from `s`.`t`", edit: on("bigquery"), want: "m0 breaks"},
	} {
		m := projectOf(strings.Split(c.models, "; ")...)
		if c.edit != nil {
			c.edit(m)
		}
		m.Link()
		columns := func(n *dbt.Node) []string { return map[string][]string{"u": {"a", "d", "e"}}[n.ID] }
		changes := map[*dbt.Node]catalog.DBTChange{m.Node("t"): {Before: columnsNamed("a b c"), After: columnsNamed(c.after)}}
		var got []string
		for _, d := range catalog.TraceDBT(m, changes, columns, parse)[m.Node("t")][0].Reached {
			got = append(got, strings.Join(slices.Concat([]string{d.Name, string(d.Effect)}, d.Columns), " "))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("t becomes (%s) under %q: got %q, want %q", c.after, c.models, got, c.want)
		}
	}
}

// A model that was edited and run again no longer has, in its SQL, the column that its table lost.
func TestAColumnThatAModelNoLongerSelectsStillHasItsReaders(t *testing.T) {
	m := projectOf("select a from s.t", "select b from s.m0")
	m.Link()
	was := columnsNamed("a b")
	for want, change := range map[model.Effect]catalog.DBTChange{
		model.Breaks: {Before: was, After: columnsNamed("a")},
		model.Uses:   {Before: was, After: was, Values: []string{"b"}},
	} {
		changes := map[*dbt.Node]catalog.DBTChange{m.Node("m0"): change}
		impact := catalog.TraceDBT(m, changes, func(*dbt.Node) []string { return nil }, sqlParser(t))[m.Node("m0")][0]
		if len(impact.Reached) != 1 || impact.Reached[0].Effect != want {
			t.Errorf("b is %s: got %+v, want that m1 %s", impact.Change, impact.Reached, want)
		}
	}
}
