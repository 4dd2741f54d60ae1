package compare

import (
	"cmp"
	"slices"
	"strings"

	"driftline/model"
)

// findingsOf says what it is for a kind of constraint to be on one side only.
var findingsOf = map[model.ConstraintKind]struct{ lost, added FindingKind }{
	model.PrimaryKey: {PrimaryKeyLost, PrimaryKeyAdded},
	model.UniqueKey:  {UniqueLost, UniqueAdded},
	model.ForeignKey: {ForeignKeyLost, ForeignKeyAdded},
	model.Check:      {CheckLost, CheckAdded},
	model.Default:    {DefaultLost, DefaultAdded},
	model.Generated:  {DefaultLost, DefaultAdded},
	model.Sequence:   {DefaultLost, DefaultAdded},
	model.Index:      {lost: IndexLost},
	model.Trigger:    {lost: TriggerLost},
}

// A rated pair is a constraint of each side, by position, and how well they fit.
type rated struct{ source, target, rating int }

func (d *structureDiff) compareConstraints() {
	sources, targets := inScope(d.Source.Constraints, d.targetOf), inScope(d.Target.Constraints, d.sourceOf)
	partners := d.pairConstraints(sources, targets)
	first := len(d.outline)
	for i, source := range sources {
		if partners[i] >= 0 {
			d.comparePair(source, targets[partners[i]])
			continue
		}
		row := OutlineRow{Constraint: source.Kind, Name: string(source.Kind), Source: definition(source)}
		if isImplicit(source) || d.Target.Unread[source.Kind] != "" || goesWithItsColumns(source, d.targetOf) {
			d.add(row)
			continue
		}
		d.add(row, Finding{Kind: findingsOf[source.Kind].lost, Columns: columnsOf(source), Source: declaration(source)})
	}
	for i, target := range targets {
		if !slices.Contains(partners, i) {
			d.addTargetOnly(target)
		}
	}
	kinds := model.ConstraintKinds()
	slices.SortStableFunc(d.outline[first:], func(a, b OutlineRow) int {
		return slices.Index(kinds, a.Constraint) - slices.Index(kinds, b.Constraint)
	})
}

// inScope drops the constraints that cover an ignored column, and takes each event of a trigger apart,
// since one trigger of Postgres does the work of three of MySQL's.
func inScope(constraints []model.Constraint, otherName map[string]string) []model.Constraint {
	isIgnored := func(column string) bool {
		_, planned := otherName[column]
		return !planned
	}
	var kept []model.Constraint
	for _, constraint := range constraints {
		if slices.ContainsFunc(constraint.Columns, isIgnored) {
			continue
		}
		if constraint.Kind != model.Trigger {
			kept = append(kept, constraint)
		}
		for _, event := range constraint.Events {
			constraint.Events = []string{event}
			kept = append(kept, constraint)
		}
	}
	return kept
}

// goesWithItsColumns reports whether c is no key, and covers only columns that the other side lacks.
// The findings for those columns then say all there is to say.
func goesWithItsColumns(c model.Constraint, otherName map[string]string) bool {
	isKey := c.Kind == model.PrimaryKey || c.Kind == model.UniqueKey || c.Kind == model.ForeignKey
	isPaired := func(column string) bool { return otherName[column] != "" }
	return !isKey && len(c.Columns) > 0 && !slices.ContainsFunc(c.Columns, isPaired)
}

// pairConstraints gives the position of each source constraint's partner, or -1. The best fits are taken first.
func (d *structureDiff) pairConstraints(sources, targets []model.Constraint) []int {
	var candidates []rated
	partners := make([]int, len(sources))
	for i, source := range sources {
		partners[i] = -1
		source.Columns = renamed(source.Columns, d.targetOf)
		for j, target := range targets {
			if rating := d.rate(source, target); rating > 0 {
				candidates = append(candidates, rated{i, j, rating})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b rated) int { return b.rating - a.rating })
	for _, pair := range candidates {
		// One key can keep the promise of several, but each check and trigger makes its own.
		// Only the ON UPDATE clauses of several columns may share one trigger.
		source, holder := sources[pair.source], slices.Index(partners, pair.target)
		isTaken := (source.Kind == model.Check || source.Kind == model.Trigger) && holder >= 0 &&
			(!isStamp(source) || !isStamp(sources[holder]))
		if partners[pair.source] < 0 && !isTaken {
			partners[pair.source] = pair.target
		}
	}
	return partners
}

func renamed(columns []string, otherName map[string]string) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = otherName[column]
	}
	return names
}

// rate is 0 if target cannot stand for source, whose columns have the target's names, and higher the better it can.
func (d *structureDiff) rate(source, target model.Constraint) int {
	if source.Kind == model.Trigger {
		return d.rateTrigger(source, target)
	}
	if !d.standsFor(source, target) {
		return 0
	}
	rating := 1
	for _, alike := range []bool{
		source.Kind == target.Kind,
		slices.Equal(source.Columns, target.Columns),
		source.Expression == target.Expression && source.Where == target.Where,
		source.Name != "" && strings.EqualFold(source.Name, target.Name),
	} {
		rating *= 2
		if alike {
			rating++
		}
	}
	return rating
}

func (d *structureDiff) standsFor(source, target model.Constraint) bool {
	isKey := target.Kind == model.PrimaryKey || target.Kind == model.UniqueKey
	coversAsMuch := (source.Expression == "") == (target.Expression == "") && (target.Where == "" || source.Where != "")
	switch source.Kind {
	case model.UniqueKey:
		coversNulls := !source.NullsNotDistinct || target.NullsNotDistinct || target.Kind == model.PrimaryKey
		return isKey && coversAsMuch && coversNulls && sameSet(source.Columns, target.Columns)
	case model.Index:
		if source.Expression != "" {
			return (isKey || target.Kind == model.Index) && coversAsMuch && sameSet(source.Columns, target.Columns)
		}
		leading := target.Columns[:min(len(source.Columns), len(target.Columns))]
		return (isKey || target.Kind == model.Index) && coversAsMuch && slices.Equal(source.Columns, leading)
	case model.Default, model.Generated, model.Sequence:
		return findingsOf[target.Kind].lost == DefaultLost && slices.Equal(source.Columns, target.Columns)
	case model.ForeignKey:
		return target.Kind == model.ForeignKey && d.refersAlike(source, target)
	}
	return source.Kind == target.Kind && sameSet(source.Columns, target.Columns)
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func sameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

func lastSegment(table model.TableName) string {
	_, _, name := table.Parts()
	return name
}

// refersAlike reports whether two foreign keys lead from the same columns to the same columns of the same table.
func (d *structureDiff) refersAlike(source, target model.Constraint) bool {
	from, to := source.References, target.References
	if !sameSet(source.Columns, target.Columns) || len(from.Columns) != len(to.Columns) {
		return false
	}
	columns, isSameTable := d.referredTo(from, to.Table)
	for i := range min(len(columns), len(source.Columns)) {
		if !sameName(columns[i], to.Columns[slices.Index(target.Columns, source.Columns[i])]) {
			return false
		}
	}
	return isSameTable
}

// referredTo reports whether a table of the target stands for the one that the source refers to,
// and gives the names that the columns referred to should have in it.
func (d *structureDiff) referredTo(from *model.Reference, table model.TableName) (columns []string, isSame bool) {
	if slices.Equal(from.Table, d.Source.Table) {
		return renamed(from.Columns, d.targetOf), slices.Equal(table, d.Target.Table)
	}
	for _, other := range d.Migration {
		if !canName(other.Source.Table, from.Table) {
			continue
		}
		columns = slices.Clone(from.Columns)
		for _, rule := range other.Rules {
			if rule.RenameTo != "" && len(rule.ColumnNames) == 1 {
				if i := slices.IndexFunc(from.Columns, func(c string) bool { return sameName(c, rule.ColumnNames[0]) }); i >= 0 {
					columns[i] = rule.RenameTo
				}
			}
		}
		// A namesake in another schema is not the copy. It is often the source's own table.
		return columns, canName(other.Target.Table, table)
	}
	return from.Columns, sameName(lastSegment(from.Table), lastSegment(table))
}

// canName reports whether two names of a table agree as far as both go, from the last segment back.
func canName(a, b model.TableName) bool {
	shared := min(len(a), len(b))
	return shared > 0 && slices.Equal(a[len(a)-shared:], b[len(b)-shared:])
}

// comparePair looks into a constraint that both sides have.
func (d *structureDiff) comparePair(source, target model.Constraint) {
	finding := Finding{Columns: columnsOf(source), Source: declaration(source), Target: declaration(target)}
	subject := "(" + strings.Join(source.Columns, ", ") + ")"
	switch source.Kind {
	case model.Check:
		if source.Expression != target.Expression {
			d.unchecked.add("the text of the check on", subject)
		}
	case model.UniqueKey, model.Index:
		if source.Expression != target.Expression || target.Where != "" && source.Where != target.Where {
			d.unchecked.add("the expression or condition of the index on", subject)
		}
	case model.Trigger:
		d.unchecked.add("the code of the trigger", cmp.Or(source.Name, "on "+subject))
	case model.ForeignKey:
		finding = d.compareActions(source, target, subject)
	case model.Default, model.Generated, model.Sequence:
		finding.Kind = d.compareDefaults(source, target)
	}
	findings := d.checkCounter(target)
	if finding.Kind != "" {
		findings = append(findings, finding)
	}
	d.add(OutlineRow{
		Constraint: source.Kind,
		Name:       string(source.Kind), Source: definition(source),
		TargetName: string(target.Kind), Target: definition(target),
	}, findings...)
}

func (d *structureDiff) compareActions(source, target model.Constraint, subject string) Finding {
	if source.References.OnDelete == "" || target.References.OnDelete == "" {
		d.unchecked.add("the actions, which the catalog hides from this user, of the foreign key", subject)
		return Finding{}
	}
	finding := Finding{Columns: source.Columns, Source: actions(source.References), Target: actions(target.References)}
	if finding.Source != finding.Target {
		finding.Kind = ForeignKeyChanged
	}
	return finding
}

// actions spells what a foreign key does. RESTRICT and NO ACTION differ only in when they refuse.
func actions(reference *model.Reference) string {
	text := "on delete " + reference.OnDelete + " on update " + reference.OnUpdate
	return strings.ReplaceAll(text, "restrict", "no action")
}

// checkCounter looks at where a sequence of the target stands.
func (d *structureDiff) checkCounter(target model.Constraint) []Finding {
	if target.Kind != model.Sequence {
		return nil
	}
	name := cmp.Or(d.sourceOf[target.Columns[0]], target.Columns[0])
	if !target.Counter.Checked {
		d.unchecked.add("the next value of the target's sequence for", name)
	}
	if !target.Counter.IsBehind() {
		return nil
	}
	return []Finding{{
		Kind: SequenceBehind, Columns: []string{name},
		Target: "the next value is " + target.Counter.Next + ", and rows have got that far",
	}}
}

func (d *structureDiff) addTargetOnly(target model.Constraint) {
	findings := d.checkCounter(target)
	kind := findingsOf[target.Kind].added
	if kind != "" && !isImplicit(target) && d.Source.Unread[target.Kind] == "" && !goesWithItsColumns(target, d.sourceOf) {
		columns := renamed(target.Columns, d.sourceOf)
		for i, name := range target.Columns {
			columns[i] = cmp.Or(columns[i], name)
		}
		findings = append(findings, Finding{Kind: kind, Columns: columns, Target: d.targetDeclaration(target)})
	}
	d.add(OutlineRow{Constraint: target.Kind, TargetName: string(target.Kind), Target: definition(target)}, findings...)
}

// targetDeclaration also names the schema of a table that is referred to, if that is not the target's own.
func (d *structureDiff) targetDeclaration(c model.Constraint) string {
	if c.Kind != model.ForeignKey {
		return declaration(c)
	}
	_, own, _ := d.Target.Table.Parts()
	if _, schema, _ := c.References.Table.Parts(); schema != own {
		return declaration(c) + " in the schema " + schema
	}
	return declaration(c)
}

// columnsOf is never nil, so that JSON has a list.
func columnsOf(c model.Constraint) []string { return append([]string{}, c.Columns...) }

// definition is what follows a constraint's kind when it is spelled.
func definition(c model.Constraint) string {
	kind := strings.TrimSuffix(string(c.Kind), " column")
	return strings.TrimPrefix(c.String(), kind+" ")
}

// declaration spells a constraint for a finding, which already names its columns.
func declaration(c model.Constraint) string {
	switch c.Kind {
	case model.Default:
		return "default " + c.Expression
	case model.Generated:
		return "generated as " + c.Expression
	case model.ForeignKey:
		return "references " + lastSegment(c.References.Table) + " (" + strings.Join(c.References.Columns, ", ") + ")"
	case model.Check, model.Trigger:
		return c.String()
	}
	if isImplicit(c) {
		return "row number"
	}
	if c.NullsNotDistinct {
		return c.String() + " nulls not distinct"
	}
	if c.Expression == "" && c.Where == "" {
		return string(c.Kind)
	}
	return c.String()
}
