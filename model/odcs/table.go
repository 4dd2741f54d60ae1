package odcs

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"driftline/model"
	"driftline/model/contract"
)

// A Table is an object of a contract beside its live columns. Its rules are yet to be measured.
type Table struct {
	Name string
	// Names are those by which a SQL rule may call a table in files: Name, and its physical name.
	Names  []string
	Source model.Source
	// Schema is nil if the table could not be read.
	Schema model.Schema
	// Families has the logical type that each live column is declared to have, if any.
	Families map[string]string
	// Rules start with the count of rows, and include those that stand for a column's type.
	Rules []Rule
	// Changes would make the contract declare the live columns.
	Changes []Change

	types  typeRules
	result contract.Table
	// gone holds the paths that are missing, whose rules need no finding of their own.
	gone []Path
}

// A Change is one difference between a contract's properties and the live columns.
type Change struct {
	Kind contract.Kind // MissingDeclaration, MissingPhysicalColumn or TypeMismatch
	// Path is spelled as the contract spells it.
	Path Path
	Live model.Column
}

// Table compares an object's properties with what was seen at one of its places.
func (c *Contract) Table(object Object, source model.Source, live model.Observation) *Table {
	t := &Table{
		Name: object.Name, Names: []string{object.Name, cmp.Or(object.PhysicalName, object.Name)},
		Source: source, Families: map[string]string{}, Rules: slices.Clone(object.Rules),
		types: typeRules{source.Connection.Engine.OfTables(), source.Format, c.DatesHoldTimes},
		result: contract.Table{
			Resource: object.Name, Key: object.Name, Source: c.Server, File: c.Path, Line: object.Line,
			Unproved: slices.Clone(object.Unproved),
		},
	}
	countsRows := func(r Rule) bool { return r.Metric == RowCount && r.WhyUnchecked == "" }
	if at := slices.IndexFunc(t.Rules, countsRows); at < 0 {
		t.Rules = slices.Insert(t.Rules, 0, Rule{Name: "rowCount", Line: object.Line, Metric: RowCount})
	} else {
		count := t.Rules[at]
		t.Rules = slices.Insert(slices.Delete(t.Rules, at, at+1), 0, count)
	}
	if object.WhyUnchecked == "" {
		t.result.Relation = source.String()
	}
	switch relation := t.result.Relation; {
	case object.WhyUnchecked != "":
		t.unread(object, contract.NotChecked, object.WhyUnchecked)
	case live.Fault == nil:
		t.Schema = append(model.Schema{}, live.Schema...)
		t.compareFields(nil, object.Properties, live.Schema)
		t.refuseUnknownKeys(object.Properties)
	case live.Fault.Verdict == model.TableMissing:
		t.unread(object, contract.RelationMissing, relation+" does not exist")
	case live.Fault.Verdict == model.Changed:
		t.unread(object, contract.RelationMissing, relation+" no longer runs: "+live.Fault.Message)
	default:
		t.unread(object, contract.InspectionUnavailable,
			"cannot read the columns of "+relation+": "+t.advised(live.Fault.Message))
	}
	return t
}

// refuseUnknownKeys stops a rule on a name that neither the contract nor any record of
// JSON has. It would read as NULL in every row, and NULLs neither repeat nor dangle.
func (t *Table) refuseUnknownKeys(properties []Property) {
	for i, rule := range t.Rules {
		for _, path := range rule.Columns {
			isDeclared := slices.ContainsFunc(properties, func(p Property) bool { return p.Name == path[0] })
			if t.types.isJSON() && !isDeclared && Find(t.Schema, path[0]) < 0 {
				t.Rules[i].WhyUnchecked = cmp.Or(rule.WhyUnchecked, "the table has no column "+path[0])
			}
		}
	}
}

func (t *Table) unread(object Object, kind contract.Kind, message string) {
	t.result.Findings = []contract.Finding{{Kind: kind, Message: message}}
	for _, property := range object.Properties {
		t.result.Rows = append(t.result.Rows, declaredRow(Path{property.Name}, property))
	}
}

func declaredRow(path Path, p Property) contract.Row {
	return contract.Row{DeclaredName: path.String(), DeclaredType: cmp.Or(p.PhysicalType, p.LogicalType), Line: p.Line}
}

// compareFields pairs properties with the columns of a table, or the fields of a struct: first the live ones in order.
func (t *Table) compareFields(parent Path, properties []Property, live model.Schema) {
	declared, absent := make([][]Property, len(live)), []Property(nil)
	for _, property := range properties {
		if at := Find(live, property.Name); at >= 0 {
			declared[at] = append(declared[at], property)
		} else {
			absent = append(absent, property)
		}
	}
	for i, column := range live {
		for _, property := range declared[i] {
			t.compare(parent.Into(property.Name), parent.Into(column.Name), property, column)
		}
		if declared[i] == nil {
			path := parent.Into(column.Name)
			row := contract.Row{LiveName: path.String(), LiveType: t.types.spell(column), Native: column.Native}
			t.differ(row, Change{contract.MissingDeclaration, path, column})
		}
	}
	for _, property := range absent {
		path := parent.Into(property.Name)
		if t.types.isJSON() && !property.Required { // a key that no record has yet
			t.result.Rows = append(t.result.Rows, declaredRow(path, property))
			t.leaveUnproved("%s: no record has it, so its type is unknown", path)
			continue
		}
		t.gone = append(t.gone, path)
		t.differ(declaredRow(path, property), Change{Kind: contract.MissingPhysicalColumn, Path: path})
	}
}

func (t *Table) compare(path, livePath Path, p Property, live model.Column) {
	row := declaredRow(path, p)
	row.LiveName, row.LiveType, row.Native = livePath.String(), t.types.spell(live), live.Native
	family := t.types.familyOf(p)
	if len(path) == 1 {
		t.Families[live.Name] = family
	}
	switch t.types.judge(p, live) {
	case differs:
		t.differ(row, Change{contract.TypeMismatch, path, live})
		return
	case byValues:
		t.Rules = append(t.Rules, Rule{
			Name: "logicalType " + family, Line: p.Line, Metric: Invalid, Columns: []Path{path},
			Limits: []Limit{{"logicalType", []string{family}}}, Bound: Bound{Operator: "=", Number: new(big.Rat)},
			retyped:     &Change{contract.TypeMismatch, path, live},
			withoutRows: t.types.isText() && live.Type.Kind == model.String && !isTemporal(family),
		})
	case unknown:
		t.leaveUnproved("%s: %s cannot be compared with %s", path, row.DeclaredType, row.LiveType)
	case agrees:
	}
	t.result.Rows = append(t.result.Rows, row)
	t.compareParts(path, livePath, p, live.Type)
}

func (t *Table) compareParts(path, livePath Path, p Property, live model.Type) {
	part := func(step string, declared *Property, live *model.Type) {
		if declared != nil {
			t.compare(path.Into(step), livePath.Into(step), *declared, model.Column{Type: *live})
		}
	}
	switch {
	case len(p.Properties) == 0 && p.Items == nil && p.Key == nil && p.Value == nil:
	case live.Kind == model.Struct && len(p.Properties) > 0:
		t.compareFields(path, p.Properties, live.Fields)
	case live.Kind == model.Array && p.Items != nil:
		part(Items, p.Items, live.Elem)
	case live.Kind == model.Map && len(p.Properties) == 0:
		part(Keys, p.Key, live.Key)
		part(Values, p.Value, live.Elem)
	default:
		t.leaveUnproved("%s: its type, %s, does not say what is inside it", path, live)
	}
}

func (t *Table) leaveUnproved(format string, args ...any) {
	t.result.Unproved = append(t.result.Unproved, fmt.Sprintf(format, args...))
}

func (t *Table) differ(row contract.Row, change Change) {
	row.Finding = change.Kind
	t.Changes = append(t.Changes, change)
	t.result.Rows, t.result.Findings = append(t.result.Rows, row), append(t.result.Findings, findingOf(row))
}

func findingOf(row contract.Row) contract.Finding {
	f := contract.Finding{
		Kind: row.Finding, Column: cmp.Or(row.DeclaredName, row.LiveName), Line: row.Line,
		DeclaredType: row.DeclaredType, PhysicalType: row.LiveType,
	}
	switch row.Finding {
	case contract.TypeMismatch:
		f.Message = fmt.Sprintf("column '%s' is declared %s and is %s", f.Column,
			cmp.Or(f.DeclaredType, "with parts"), f.PhysicalType)
	case contract.MissingDeclaration:
		f.Message = fmt.Sprintf("column '%s' (%s) is not in the contract", f.Column, f.PhysicalType)
	default:
		f.Message = fmt.Sprintf("declared column '%s' does not exist", f.Column)
	}
	return f
}

// Runs reports whether a rule is to be measured, given whether rows may be read.
func (t *Table) Runs(rule Rule, rows bool) bool {
	return t.Schema != nil && rule.WhyUnchecked == "" && !t.lacksColumnOf(rule) && (rows || rule.withoutRows)
}

func (t *Table) lacksColumnOf(rule Rule) bool {
	return slices.ContainsFunc(rule.Columns, func(path Path) bool {
		return slices.ContainsFunc(t.gone, func(gone Path) bool {
			return len(gone) <= len(path) && slices.Equal(gone, path[:len(gone)])
		})
	})
}

// clockSkew is how many seconds the clock of a table's writer may be ahead of ours.
const clockSkew = 5 * 60

// Judge gives the table's result, and completes its changes. There is a measure for each of its rules, in order.
// With rows, a rule that did not run is unchecked.
func (t *Table) Judge(measures []Measure, rows bool) contract.Table {
	result := t.result
	result.Rows, result.Findings = slices.Clone(result.Rows), slices.Clone(result.Findings)
	result.Unproved = slices.Concat(result.Unproved, measures[0].Losses)
	for i, rule := range t.Rules {
		judged := rule.listed()
		switch {
		case i == 0 && rule.Bound.Operator == "" && !t.Runs(rule, rows):
			continue // nobody asked for it
		case rows && t.Schema == nil:
			judged.Outcome, judged.Reason = contract.Unchecked, "its table was not read"
		case rows && t.lacksColumnOf(rule):
			judged.Outcome, judged.Reason = contract.Unchecked, "its column does not exist"
		case rows || rule.withoutRows:
			judged = rule.judge(measures[i], measures[0])
			if measures[i].Fault != nil {
				judged.Reason = t.advised(judged.Reason)
			}
			t.addFinding(&result, rule, judged)
			if rule.Metric == Age && judged.Value != nil && *judged.Value < -clockSkew {
				result.Unproved = append(result.Unproved, judged.Column+": its latest time is in the future, "+
					"which hides how old the table is; if it is a local time, give it a defaultTimezone")
			}
		}
		result.Rules = append(result.Rules, judged)
	}
	return result
}

func (t *Table) addFinding(result *contract.Table, rule Rule, judged contract.Rule) {
	finding := contract.Finding{Message: judged.String(), Column: judged.Column, Line: judged.Line}
	switch {
	case judged.Outcome == contract.Unchecked:
		finding.Kind = contract.UncheckedRule
	case judged.Outcome != contract.Broken:
		return
	case rule.retyped != nil:
		t.Changes = append(t.Changes, *rule.retyped)
		row := &result.Rows[slices.IndexFunc(result.Rows, func(row contract.Row) bool {
			return row.DeclaredName == judged.Column
		})]
		row.Finding = contract.TypeMismatch
		finding = findingOf(*row)
		finding.Message += ", with another kind of value in " + judged.Measurement()
	default:
		finding.Kind = contract.BrokenRule
	}
	result.Findings = append(result.Findings, finding)
}
