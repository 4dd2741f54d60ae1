package report_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/model/report"
)

func schemaOf(names string) (schema model.Schema) {
	for name := range strings.FieldsSeq(names) {
		kind := model.Int64
		if before, isText := strings.CutSuffix(name, ":text"); isText {
			name, kind = before, model.String
		}
		schema = append(schema, model.Column{Name: name, Type: model.Type{Kind: kind}})
	}
	return schema
}

func withEntry(entry model.CheckedEntry) report.Report {
	return report.Report{Sources: []report.Catalog{{Entries: []model.CheckedEntry{entry}}}}
}

// seenAs is a report on one source that was recorded with the columns a and b.
func seenAs(live model.Observation) report.Report {
	recording := model.Recording{Schema: schemaOf("a b")}
	entry := model.Entry{Recordings: []model.Recording{recording}}.Unjudged()
	entry.Judgements[0] = recording.Judge(live)
	return withEntry(entry)
}

func withColumns(names string) report.Report {
	return seenAs(model.Observation{Schema: schemaOf(names)})
}

func withFault(verdict model.Verdict) report.Report {
	return seenAs(model.Observation{Fault: &model.Fault{Verdict: verdict}})
}

func withContracts(found contract.Report) report.Report {
	return report.Report{Contracts: []report.Contracts{{Report: found}}}
}

func withFindings(kinds ...contract.Kind) report.Report {
	var table contract.Table
	for _, kind := range kinds {
		table.Findings = append(table.Findings, contract.Finding{Kind: kind})
	}
	return withContracts(contract.Report{Tables: []contract.Table{table}})
}

func withRows(comparison report.Comparison) report.Report {
	return report.Report{Rows: []report.Comparison{comparison}}
}

func withChanged(rows int64, threshold float64) report.Report {
	return withRows(report.Comparison{Summary: &compare.Summary{SourceRows: 100, Changed: rows, Threshold: threshold}})
}

func withMigration(migration report.Migration) report.Report {
	migration.Tables = withChanged(0, 0).Rows
	return report.Report{Migrations: []report.Migration{migration}}
}

// policies are in the order of each outcome's exit codes.
var policies = []report.Policy{{}, {AllowAdded: true}, {AllowUnchecked: true}}

type outcome struct {
	name   string
	report report.Report
	exits  [3]int
}

func outcomes() []outcome {
	var (
		passes, fails, drifts = [3]int{0, 0, 0}, [3]int{2, 2, 2}, [3]int{3, 3, 3}
		additive, unchecked   = [3]int{3, 0, 3}, [3]int{2, 2, 0}
	)
	unreadable := model.Entry{Fault: &model.Fault{Verdict: model.Unreadable}}
	return []outcome{
		{"an equal source", withColumns("a b"), passes},
		{"an added column", withColumns("a b c"), additive},
		{"a dropped column", withColumns("a"), drifts},
		{"a renamed column", withColumns("a c"), drifts},
		{"an added and a retyped column", withColumns("a b:text c"), drifts},
		{"columns in another order", withColumns("b a"), drifts},
		{"a missing table", withFault(model.TableMissing), drifts},
		{"a view that cannot run", withFault(model.Changed), drifts},
		{"an unreachable source", withFault(model.Unreachable), fails},
		{"an unreadable entry", withEntry(unreadable.Unjudged()), fails},
		{"an unchecked source", withEntry(model.Entry{Unchecked: []model.UncheckedSource{{}}}.Unjudged()), unchecked},
		{"an entry with no source", withEntry(model.CheckedEntry{}), passes},
		{"a catalog that would not open", report.Report{Sources: []report.Catalog{{Error: "no"}}}, fails},

		{"a kept contract", withFindings(), passes},
		{"an undeclared column", withFindings(contract.MissingDeclaration), additive},
		{"a missing relation", withFindings(contract.MissingDeclaration, contract.RelationMissing), drifts},
		{"a silent warehouse", withFindings(contract.InspectionUnavailable), fails},
		{"a contract's problem", withContracts(contract.Report{Problems: []contract.Problem{{}}}), fails},
		{"contracts that select nothing", withContracts(contract.Report{}), unchecked},
		{"contracts that would not load", report.Report{Contracts: []report.Contracts{{Error: "no"}}}, fails},

		{"rows at the threshold", withChanged(1, 0.01), passes},
		{"rows past the threshold", withChanged(2, 0.01), drifts},
		{"rows that were not asked for", withRows(report.Comparison{}), passes},
		{"a failed comparison", withRows(report.Comparison{Error: &report.Failure{}}), fails},

		{"a whole migration", withMigration(report.Migration{LostViews: []string{"v"}}), passes},
		{"a lost view, strictly", withMigration(report.Migration{LostViews: []string{"v"}, Strict: true}), drifts},
		{"a table on one side", withMigration(report.Migration{TargetOnly: []string{"t"}}), drifts},
		{"an interrupted migration", withMigration(report.Migration{Incomplete: true}), fails},
	}
}

func TestEachOutcomeHasItsExitCode(t *testing.T) {
	for _, o := range outcomes() {
		for i, policy := range policies {
			o.report.Policy = policy
			if got := o.report.ExitCode(); got != o.exits[i] {
				t.Errorf("%s exits %d under %+v, want %d", o.name, got, policy, o.exits[i])
			}
		}
	}
}

func TestNoOutcomeHidesAWorseOne(t *testing.T) {
	all := outcomes()
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.IntRange(0, len(policies)-1).Draw(t, "policy")
		whole, want := report.Report{Policy: policies[policy]}, 0
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(all)-1), 1, 4).Draw(t, "outcomes") {
			part := all[i].report
			whole.Sources = append(whole.Sources, part.Sources...)
			whole.Contracts = append(whole.Contracts, part.Contracts...)
			whole.Rows = append(whole.Rows, part.Rows...)
			whole.Migrations = append(whole.Migrations, part.Migrations...)
			want = max(want, all[i].exits[policy])
		}
		if got := whole.ExitCode(); got != want {
			t.Fatalf("exit %d, want %d", got, want)
		}
	})
}

func TestAPolicyLoosensTheExitCodeAndNotTheVerdict(t *testing.T) {
	r := withColumns("a b c")
	r.Policy.AllowAdded = true
	if r.State() != report.Additive || r.Verdict() != model.Changed {
		t.Errorf("the state is %s and the verdict %s", r.State(), r.Verdict())
	}
}
