package reportfile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

func entryItems(policy report.Policy, catalog report.Catalog) (items []item) {
	if catalog.Error != "" {
		return []item{failedItem(catalog.Path, "", catalog.Error)}
	}
	for _, entry := range catalog.Entries {
		if entry.Fault != nil {
			items = append(items, failedItem(entry.Name, entry.File, plain.Reason(entry.Fault)))
			continue
		}
		it := item{Name: entry.Name, State: policy.EntryState(entry)}
		for i, recording := range entry.Recordings {
			if state := policy.SourceState(recording, entry.Judgements[i]); state != report.Equal &&
				state != report.Skipped {
				it.Parts = append(it.Parts, sourcePart(finding{State: state, File: entry.File, Line: recording.Line},
					recording, entry.Judgements[i]))
			}
		}
		for _, source := range entry.Unchecked {
			it.Parts = append(it.Parts, part{
				Heading: source.Name + ": unchecked",
				State:   report.Unchecked,
				Findings: []finding{
					{State: report.Unchecked, Message: cmp.Or(source.Reason, "it has no safe probe"), File: entry.File},
				},
			})
		}
		items = append(items, it)
	}
	return items
}

// sourcePart describes a source that is not equal. Each finding is like base.
func sourcePart(base finding, recording model.Recording, judgement model.Judgement) part {
	p := part{
		Heading: recording.Name + ": " + string(judgement.Verdict), State: base.State, Expected: "recorded",
		Since: console.DriftInterval(judgement.History, recording.Schema, time.UTC),
	}
	p.Impacts = judgement.Impacts
	if judgement.Verdict == model.Unrecorded {
		base.Message = console.UnrecordedWords(recording, judgement)
		p.Findings = []finding{base}
		return p
	}
	if fault := judgement.Live.Fault; fault != nil {
		base.Message, base.Reach = plain.Reason(fault), console.ImpactLines(judgement.Impacts)
		p.Findings = []finding{base}
		return p
	}
	recorded, live := recording.Schema, judgement.Live.Schema
	for _, pair := range model.Align(recorded, live) {
		f, row := base, columnPair{}
		if !pair.Added() {
			row.Name, row.Type = recorded[pair.Expected].Name, recorded[pair.Expected].Type.String()
			if pair.Expected < len(recording.ColumnLines) {
				f.Line = recording.ColumnLines[pair.Expected]
			}
		}
		if !pair.Dropped() {
			row.LiveName, row.LiveType = live[pair.Live].Name, live[pair.Live].Type.String()
		}
		switch {
		case pair.Dropped():
			f.Mark = "-"
			row.Remark = "dropped"
			f.Message = fmt.Sprintf("column %s (%s) is gone", plain.Name(row.Name), row.Type)
		case pair.Added():
			f.Mark = "+"
			row.Remark = "added"
			f.Message = fmt.Sprintf("column %s (%s) is new", plain.Name(row.LiveName), row.LiveType)
		case pair.Retyped:
			f.Mark = "~"
			row.Remark = "retyped"
			f.Message = fmt.Sprintf("column %s was %s and is %s", plain.Name(row.Name), row.Type, row.LiveType)
		case pair.Moved:
			row.Remark = fmt.Sprintf("moved from %d to %d", pair.Expected+1, pair.Live+1)
			f.Mark, f.Message = "^", "column "+plain.Name(row.Name)+" "+row.Remark
		}
		row.Mark = f.Mark
		if f.Mark != "" {
			f.Reach = console.ImpactLines(console.ImpactsOf(judgement, console.PairName(pair, recorded, live)))
			p.Findings = append(p.Findings, f)
		}
		p.Columns = append(p.Columns, row)
	}
	addDeclarations(&p, base, recording.Declarations.Align(judgement.Live.Declarations))
	return p
}

// addDeclarations shows the constraints or tables that have gone or are new.
func addDeclarations(p *part, base finding, pairs []model.DeclarationPair) {
	for _, pair := range pairs {
		f, row := base, columnPair{}
		kind, rest := pair.Split()
		switch {
		case pair.Live == "":
			f.Mark, f.Message = "-", pair.Recorded+" is gone"
			row = columnPair{Name: kind, Type: rest, Remark: "dropped"}
		case pair.Recorded == "":
			f.Mark, f.Message = "+", pair.Live+" is new"
			row = columnPair{LiveName: kind, LiveType: rest, Remark: "added"}
		default:
			continue
		}
		row.Mark = f.Mark
		p.Findings, p.Columns = append(p.Findings, f), append(p.Columns, row)
	}
}

var contractMarks = map[contract.Kind]string{
	contract.MissingPhysicalColumn: "-",
	contract.MissingDeclaration:    "+",
	contract.TypeMismatch:          "~",
}

func tableItems(policy report.Policy, contracts report.Contracts) (items []item) {
	if contracts.Error != "" {
		return []item{failedItem(contracts.Path, contracts.Path, contracts.Error)}
	}
	if contracts.ComparedNothing() {
		f := finding{
			State:   report.Unchecked,
			Message: "it selects no table; see each source's include",
			File:    contracts.Path,
		}
		return []item{{Name: contracts.Path, State: report.Unchecked, Parts: []part{{Findings: []finding{f}}}}}
	}
	for _, table := range contracts.Report.Tables {
		it := item{Name: table.Resource, State: policy.TableState(table), Caveats: caveat.OfTable(table)}
		if !it.Fine() || len(table.Rules) > 0 {
			it.Parts = []part{tablePart(policy, table, contracts.ODCS)}
		}
		items = append(items, it)
	}
	for _, problem := range contracts.Report.Problems {
		name, message, named := strings.Cut(problem.Message, ": ")
		f := finding{
			State:   report.Failed,
			Message: cmp.Or(message, problem.Message),
			File:    cmp.Or(problem.File, contracts.Path),
			Line:    problem.Line,
		}
		if !named {
			name = contracts.Path
		}
		items = append(items, item{Name: name, State: report.Failed, Parts: []part{{Findings: []finding{f}}}})
	}
	return items
}

func tablePart(policy report.Policy, table contract.Table, isODCS bool) part {
	p := part{Heading: table.Relation, State: policy.TableState(table), Expected: "declared", Rules: table.Rules}
	lines := map[string]int{}
	for _, row := range table.Rows {
		lines[row.DeclaredName] = row.Line
		remark := string(row.Finding)
		if row.StoredAlike() && !isODCS {
			remark = "stored alike"
		}
		if table.Read() {
			p.Columns = append(p.Columns, columnPair{
				contractMarks[row.Finding], row.DeclaredName, row.DeclaredType, row.LiveName, row.LiveType, remark,
			})
		}
	}
	for _, rule := range table.Rules {
		if since := console.RuleSince(rule, time.UTC); since != "" && p.Since == "" {
			p.Since = rule.Title() + ": " + since
		}
	}
	for _, f := range table.Findings {
		p.Findings = append(p.Findings, finding{
			State: policy.FindingState(f), Mark: contractMarks[f.Kind], Message: f.Message,
			File: table.File, Line: cmp.Or(f.Line, lines[f.Column], table.Line),
		})
	}
	return p
}
