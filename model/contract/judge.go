package contract

import (
	"cmp"
	"fmt"

	"driftline/model"
)

type liveColumn struct {
	name, native string
	portable     portable
}

// A pair is a declared column, a live one, or both.
type pair struct {
	declared *declared
	live     *liveColumn
	finding  *Finding
}

func (p *plan) judge(propose, overwrite bool) Table {
	table := Table{
		Resource: p.places[0].resource, Relation: p.places[0].relation.Name,
		Source: p.source.Name, Key: p.key, Enforced: p.settings.Contract == "enforced",
		File: cmp.Or(p.entry.File, p.source.File), Line: cmp.Or(p.entry.Line, p.source.Line),
	}
	columns, obstacles := p.liveColumns()
	pairs := p.pair(columns)
	table.Findings = obstacles
	if len(obstacles) == 0 {
		for i := range pairs {
			pairs[i].finding = p.findingOf(pairs[i])
		}
		if propose {
			table.Proposal = p.propose(columns, pairs, overwrite)
		}
	}
	table.Rows = make([]Row, len(pairs))
	for i, pair := range pairs {
		table.Rows[i] = pair.row()
		if pair.finding != nil {
			table.Findings = append(table.Findings, *pair.finding)
		}
	}
	if len(obstacles) == 0 {
		table.Findings = append(table.Findings, p.fileFindings(columns)...)
	}
	return table
}

// liveColumns returns the relation's columns, or the findings that say why there are none.
func (p *plan) liveColumns() ([]liveColumn, []Finding) {
	switch {
	case p.live.Missing:
		message := "physical relation " + p.places[0].relation.Name + " does not exist"
		if p.target.Warehouse == Snowflake { // which gives one answer for both
			message += ", or the role has no right to it"
		}
		return nil, []Finding{{Kind: RelationMissing, Message: message}}
	case len(p.live.Unavailable) > 0:
		var findings []Finding
		for _, reason := range p.live.Unavailable {
			findings = append(findings, p.unavailable(reason))
		}
		return nil, findings
	case p.target.Warehouse == Parquet:
		return p.newestLoadColumns()
	}
	return p.columnsOf(p.live.Schema), nil
}

func (p *plan) unavailable(reason string) Finding {
	return Finding{
		Kind:    InspectionUnavailable,
		Message: "cannot read the columns of " + p.places[0].relation.Name + ": " + reason,
	}
}

func (p *plan) columnsOf(schema model.Schema) []liveColumn {
	columns := make([]liveColumn, 0, len(schema))
	for _, column := range schema {
		if !p.settings.isOwn(column.Name) {
			columns = append(columns, liveColumn{column.Name, column.Native, p.target.Warehouse.liveType(column)})
		}
	}
	return columns
}

// pair matches columns by name: the live ones in order, then the rest of the declared ones, sorted.
func (p *plan) pair(columns []liveColumn) []pair {
	var absent []pair
	matches := make([][]pair, len(columns))
	if len(p.declared) > 0 {
		m := p.settings.newMatcher(columns)
		for i := range p.declared {
			if at, ok := m.find(p.declared[i].Column); ok {
				matches[at] = append(matches[at], pair{declared: &p.declared[i], live: &columns[at]})
			} else {
				absent = append(absent, pair{declared: &p.declared[i]})
			}
		}
	}
	pairs := make([]pair, 0, len(columns)+len(absent))
	for i := range columns {
		pairs = append(pairs, matches[i]...)
		if matches[i] == nil {
			pairs = append(pairs, pair{live: &columns[i]})
		}
	}
	return append(pairs, absent...)
}

func (p *plan) findingOf(pair pair) *Finding {
	d, live := pair.declared, pair.live
	switch {
	case live == nil:
		return &Finding{
			Kind: MissingPhysicalColumn, Column: d.Column, DeclaredType: d.portable.String(),
			Message: fmt.Sprintf("declared column '%s' is absent from the physical relation", d.Column),
		}
	case d == nil && p.settings.Contract == "enforced":
		return &Finding{
			Kind: MissingDeclaration, Column: live.name, PhysicalType: live.portable.String(),
			Message: fmt.Sprintf("physical column '%s' (%s) is not declared", live.name, live.portable),
		}
	case d != nil && !p.target.Warehouse.agrees(d.portable, live.portable):
		return &Finding{
			Kind: TypeMismatch, Column: d.Column, DeclaredType: d.portable.String(),
			PhysicalType: live.portable.String(),
			Message: fmt.Sprintf("column '%s' is declared %s but physical type is %s",
				d.Column, d.portable, live.portable),
		}
	}
	return nil
}

func (p pair) row() Row {
	var row Row
	if p.declared != nil {
		row.DeclaredName = p.declared.Column
		row.DeclaredType = p.declared.portable.String()
		row.Line = p.declared.Line
	}
	if p.live != nil {
		row.LiveName = p.live.name
		row.LiveType = p.live.portable.String()
		row.Native = p.live.native
	}
	if p.finding != nil {
		row.Finding = p.finding.Kind
	}
	return row
}
