package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// Structures are what the two sides of a comparison declare.
type Structures struct {
	Source, Target model.Structure
	// Migration has the comparisons of the other tables, if there are any. It says under
	// which names a foreign key of the target refers to them.
	Migration []Config
}

// Compare fills in a summary's Structure, NotChecked and Outline. Columns pair as the plan pairs
// them. One that the plan ignores is passed over, and so is every constraint that covers it.
func (s Structures) Compare(plan Plan, summary *Summary) {
	d := &structureDiff{Structures: s, targetOf: map[string]string{}, sourceOf: map[string]string{}}
	columns := slices.Concat(plan.Keys, plan.Compared, plan.SourceOnly)
	slices.SortStableFunc(columns, func(a, b Column) int { return a.Source.Index - b.Source.Index })
	columns = append(columns, plan.TargetOnly...)
	for _, column := range columns {
		source, target := operandName(column.Source), operandName(column.Target)
		if column.Source != nil {
			d.targetOf[source] = target
		}
		if column.Target != nil {
			d.sourceOf[target] = source
		}
	}
	d.takeChecksForJSON()
	for _, column := range columns {
		d.compareColumn(column)
	}
	d.compareConstraints()
	summary.Structure, summary.Outline = d.findings, d.outline
	summary.NotChecked = slices.Concat(d.unseen(), d.undeclared(), d.unchecked.phrases())
}

func operandName(operand *Operand) string {
	if operand == nil {
		return ""
	}
	return operand.Name
}

type structureDiff struct {
	Structures
	// These map each column that is not ignored to its name on the other side, or to "" if that lacks it.
	targetOf, sourceOf map[string]string

	findings  []Finding
	outline   []OutlineRow
	unchecked uncheckedList
}

// add appends a row of the outline, with its findings.
func (d *structureDiff) add(row OutlineRow, findings ...Finding) {
	for _, finding := range findings {
		if row.Kind == "" || finding.IsLoss() && !row.Kind.IsLoss() {
			row.Kind = finding.Kind
		}
	}
	d.outline = append(d.outline, row)
	d.findings = append(d.findings, findings...)
}

// declared finds an operand's column as its side declares it.
func declared(structure model.Structure, operand *Operand) (column model.Column, found bool) {
	i := operand.Index
	if i >= len(structure.Schema) || structure.Schema[i].Name != operand.Name {
		i = structure.Schema.Index(operand.Name)
	}
	if i < 0 {
		return model.Column{}, false
	}
	return structure.Schema[i], true
}

func (d *structureDiff) compareColumn(column Column) {
	row := OutlineRow{Name: operandName(column.Source), TargetName: operandName(column.Target)}
	var source, target model.Column
	var hasSource, hasTarget bool
	if column.Source != nil {
		source, hasSource = declared(d.Source, column.Source)
		row.Source = spellColumn(d.Source.Engine, source)
	}
	if column.Target != nil {
		target, hasTarget = declared(d.Target, column.Target)
		row.Target = spellColumn(d.Target.Engine, target)
	}
	names := []string{cmp.Or(row.Name, row.TargetName)}
	switch {
	case column.Target == nil:
		d.add(row, Finding{Kind: ColumnLost, Columns: names, Source: row.Source})
	case column.Source == nil:
		d.add(row, Finding{Kind: ColumnAdded, Columns: names, Target: row.Target})
	case hasSource && hasTarget:
		d.add(row, append(d.compareTypes(source, target), d.compareNullability(source, target)...)...)
	default:
		d.add(row)
	}
}

// spellType gives a type in its database's own words, or a file's in ours.
func spellType(engine model.Engine, column model.Column) string {
	if column.Native != "" && engine != model.Files && engine != "" {
		return column.Native
	}
	column.Type.NotNull = false
	return column.Type.String()
}

func spellColumn(engine model.Engine, column model.Column) string {
	if column.Type.NotNull {
		return spellType(engine, column) + " not null"
	}
	return spellType(engine, column)
}

func (d *structureDiff) compareTypes(source, target model.Column) []Finding {
	finding := Finding{
		Columns: []string{source.Name},
		Source:  spellType(d.Source.Engine, source),
		Target:  spellType(d.Target.Engine, target),
	}
	relation := enginePair{d.Source.Engine, d.Target.Engine}.relate(source, target)
	from, to := d.Source.Charsets[source.Name], d.Target.Charsets[target.Name]
	if losesCharacters(from, to) {
		relation = max(relation, narrowerType)
		finding.Source += " character set " + from
		finding.Target += " character set " + to
	}
	switch relation {
	case sameType:
		return nil
	case unknownType:
		d.unchecked.add("the type of", fmt.Sprintf("%s (%s to %s)", source.Name, finding.Source, finding.Target))
		return nil
	case widerType:
		finding.Kind = TypeWidened
	case narrowerType:
		finding.Kind = TypeNarrowed
	case otherType:
		finding.Kind = TypeChanged
	}
	return []Finding{finding}
}

func (d *structureDiff) compareNullability(source, target model.Column) []Finding {
	// SQLite does not say that the columns of a primary key are NOT NULL.
	sourceRefuses := source.Type.NotNull || slices.Contains(d.Source.PrimaryKey(), source.Name)
	targetRefuses := target.Type.NotNull || slices.Contains(d.Target.PrimaryKey(), target.Name)
	switch {
	case source.Type.NotNull && !targetRefuses && !declaresNullability(d.Target, d.Source):
		d.unchecked.add("whether the target refuses NULL in", source.Name)
	case source.Type.NotNull && !targetRefuses:
		return []Finding{{Kind: NotNullLost, Columns: []string{source.Name}, Source: "not null"}}
	case target.Type.NotNull && !sourceRefuses && declaresNullability(d.Source, d.Target):
		return []Finding{{Kind: NotNullAdded, Columns: []string{source.Name}, Target: "not null"}}
	}
	return nil
}

// declaresNullability is false of a view. Against a table it is also false of a file in which every
// column is optional, since most programs that export a table write them all so.
func declaresNullability(side, other model.Structure) bool {
	if side.Kind == model.View || side.Kind == model.MaterializedView {
		return false
	}
	isRequired := func(column model.Column) bool { return column.Type.NotNull }
	return len(side.Table) > 0 || len(other.Table) == 0 || slices.ContainsFunc(side.Schema, isRequired)
}

// takeChecksForJSON reads MariaDB's JSON, which is text with a check, as JSON where the other side has that type.
func (d *structureDiff) takeChecksForJSON() {
	retype := func(side *model.Structure, other model.Structure, otherName map[string]string) {
		side.Schema = slices.Clone(side.Schema)
		side.Constraints = slices.DeleteFunc(slices.Clone(side.Constraints), func(check model.Constraint) bool {
			if check.Kind != model.Check || len(check.Columns) != 1 ||
				check.Expression != "json_valid(`"+strings.ReplaceAll(check.Columns[0], "`", "``")+"`)" {
				return false
			}
			own, others := side.Schema.Index(check.Columns[0]), other.Schema.Index(otherName[check.Columns[0]])
			if own < 0 || others < 0 || !isJSON(other.Schema[others].Type) {
				return false
			}
			side.Schema[own].Type = model.Type{Kind: model.JSON, NotNull: side.Schema[own].Type.NotNull}
			return true
		})
	}
	retype(&d.Source, d.Target, d.targetOf)
	retype(&d.Target, d.Source, d.sourceOf)
}
