package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
)

func headers(names string) (input compare.Input) {
	for name := range strings.SplitSeq(names, ",") {
		input.Schema = append(input.Schema, model.Column{Name: name, Type: model.Type{Kind: model.Int64}})
	}
	return input
}

func TestNamesPairExactlyAndThenLoosely(t *testing.T) {
	ignoring := func(name string) []compare.Rule { return []compare.Rule{{ColumnNames: []string{name}, Ignore: true}} }
	for name, c := range map[string]struct {
		source, target string
		rules          []compare.Rule
		// want lists each compared pair, and then how many were loose. Or it is part of the error.
		want string
	}{
		"letter case":            {source: "id,fee", target: "ID,Fee", want: "[fee=Fee] 2"},
		"outer spaces":           {source: "id,fee", target: "id, fee ", want: "[fee= fee ] 1"},
		"beyond ASCII":           {source: "id,οδος", target: "id,ΟΔΟΣ", want: "[οδος=ΟΔΟΣ] 1"},
		"exact names first":      {source: "id,a,A", target: "id,A,a", want: "[a=a A=A] 0"},
		"what exact names leave": {source: "id,ab,Ab", target: "id,ab,AB", want: "[ab=ab Ab=AB] 1"},
		"nothing else":           {source: "id,n,a_b,c d", target: "id,n,aB,c  d", want: "[n=n] 0"},
		"two candidates":         {source: "id,ab", target: "id,Ab,AB", want: "ambiguous"},
		"one of them ignored":    {source: "id,ab", target: "id,Ab,AB", rules: ignoring("AB"), want: "[ab=Ab] 1"},
		"ignored on both sides":  {source: "id,n,fee", target: "id,n,FEE", rules: ignoring("fee"), want: "[n=n] 0"},
		"an ambiguous rule":      {source: "id,Ab,AB", target: "id,Ab,AB", rules: ignoring("ab"), want: "ambiguous"},
		"an ambiguous key":       {source: "ID,Id", target: "ID,Id", want: "ambiguous"},
		"renamed": {
			source: "id,Old", target: "id,NEW", rules: []compare.Rule{{ColumnNames: []string{"old"}, RenameTo: "new"}},
			want: "[Old=NEW] 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := compare.DiffSettings("id")
			settings.Rules = c.rules
			plan, err := compare.Resolve(settings, headers(c.source), headers(c.target))
			var pairs []string
			for _, column := range plan.Compared {
				pairs = append(pairs, column.Source.Name+"="+column.Target.Name)
			}
			got := fmt.Sprint(pairs, len(plan.Pairings))
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestARuleGovernsAColumnByEitherSidesSpelling(t *testing.T) {
	for _, spelling := range []string{"fee", "FEE", "Fee"} {
		settings := compare.DiffSettings("id")
		settings.Rules = []compare.Rule{{ColumnNames: []string{spelling}, AbsoluteTolerance: new(1.0)}}
		plan, err := compare.Resolve(settings, headers("id,fee"), headers("id,FEE"))
		if err != nil || plan.Compared[0].Match.AbsoluteTolerance != 1 || len(plan.UnusedRules) > 0 {
			t.Errorf("%s: got %+v, %v", spelling, plan, err)
		}
	}
}

func TestNamesPairOnlyExactlyByDefault(t *testing.T) {
	plan, err := compare.Resolve(compare.DefaultSettings("id"), headers("id,n,fee"), headers("id,n,FEE"))
	if err != nil || len(plan.Compared) != 1 || len(plan.SourceOnly) != 1 || len(plan.TargetOnly) != 1 {
		t.Errorf("got %+v, %v", plan, err)
	}
}
