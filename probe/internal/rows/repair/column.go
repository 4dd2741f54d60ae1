package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

const sqlNull = "NULL"

var foldsCase = regexp.MustCompile(`(?i)\b(lower|upper) ?\(`)

// A column is one that the target has, and the comparison read.
type column struct {
	converter
	dialect  dialect
	planned  compare.Column
	declared model.Column
	sql      string // its name
	// source and target are the types in which each side was read.
	source, target               model.Type
	isSourceMixed, isTargetMixed bool
	// isCopy is whether both sides declare it alike, on one engine.
	isCopy bool

	isIgnored   bool
	isGenerated bool
	isAlways    bool // an identity that no update may set
	isStamped   bool // set by any update that does not set it
	// ignoresCase is whether a key may take values for the same that differ in letter case or trailing spaces.
	ignoresCase bool
}

func newColumn(in Input, planned compare.Column) *column {
	structure := in.Structure
	c := &column{converter: converter{engine: structure.Engine}, dialect: dialects[structure.Engine], planned: planned}
	c.declared = structure.Schema[structure.Schema.Index(planned.Target.Name)]
	c.sql = c.dialect.name(c.declared.Name)
	c.target, c.isTargetMixed = typeRead(in.Target, planned.Target)
	if planned.Source != nil {
		c.source, c.isSourceMixed = typeRead(in.Source, planned.Source)
		c.isCopy = in.SourceEngine == c.engine && in.Source.Columns[planned.Source.Index].Native == c.declared.Native
	}
	c.meaning.Source = model.Type{Kind: model.String}
	if strings.HasPrefix(c.source.Name, "set(") {
		c.meaning.Source.Name = compare.HoldsSet
	}
	if planned.Match.Meaning != nil {
		c.meaning = *planned.Match.Meaning
	}
	c.ignoresCase = c.engine == model.MySQL || strings.HasSuffix(c.declared.Native, "citext")
	for _, constraint := range structure.Constraints {
		if constraint.Kind == model.UniqueKey && slices.Contains(constraint.Columns, c.declared.Name) {
			c.ignoresCase = c.ignoresCase || foldsCase.MatchString(constraint.Expression)
		}
		if slices.Equal(constraint.Columns, []string{c.declared.Name}) {
			c.isGenerated = c.isGenerated || constraint.Kind == model.Generated
			c.isAlways = c.isAlways || constraint.Kind == model.Sequence && constraint.Counter.Always
			c.isStamped = c.isStamped || constraint.Kind == model.Trigger && constraint.Name == ""
		}
	}
	return c
}

// typeRead is an operand's type with what a plan leaves out of it, such as that its text is JSON.
func typeRead(relation embedded.Relation, operand *compare.Operand) (t model.Type, isMixed bool) {
	if relation.Untyped {
		return operand.Read, false
	}
	read := relation.Columns[operand.Index]
	if embedded.StorageType(read.Type) != embedded.StorageType(operand.Read) {
		return operand.Read, false
	}
	return read.Type, read.Mixed
}

func (c *column) spell(v value) string {
	if v.kind == model.Null {
		return sqlNull
	}
	return c.dialect.literal(v, c)
}

// held spells what the target holds, if that is known.
func (c *column) held(cell Cell) string {
	switch {
	case c.isIgnored:
		return ""
	case !cell.Target.Valid:
		return sqlNull
	case c.isTargetMixed:
		return c.spell(readMixed(cell.Target.String))
	}
	t := c.target
	if c.engine == model.SQLite {
		t.Name = "" // its char has no padding
	}
	v := readStored(cell.Target.String, t)
	converted, err := converter{engine: c.engine}.convert(v, withoutLimits(t))
	if err != nil {
		converted = text(v.text)
	}
	return c.spell(converted)
}

// withoutLimits takes every value that was read as t.
func withoutLimits(t model.Type) model.Type {
	t.Name, t.Length = "unlimited", 0
	return t
}

// wanted spells what the target should hold, or says why it cannot hold that.
func (c *column) wanted(cell Cell) (literal, why string) {
	if c.isSourceMixed && c.engine == model.SQLite && cell.Source.Valid {
		return c.spell(readMixed(cell.Source.String)), ""
	}
	candidates := c.candidates(cell)
	for _, v := range candidates {
		if converted, err := c.fit(v); err == nil {
			return c.spell(converted), ""
		}
	}
	switch {
	case candidates == nil:
		return "", fmt.Sprintf("a rule reads %s in a way that cannot be undone", c.sql)
	case candidates[0].kind == model.Null:
		return "", c.sql + " cannot be NULL"
	}
	return "", fmt.Sprintf("%s is %s, which cannot hold %.60q", c.sql, c.declared.Native, candidates[0].asText())
}

// candidates lists the source's value as it was read, and then as its rule left it. A rule
// that translates the source into the target's terms leaves only the second.
func (c *column) candidates(cell Cell) []value {
	read, ruled := null, null
	if cell.Source.Valid {
		read = readStored(cell.Source.String, c.source)
	}
	steps := ruleSteps(c.planned.Source)
	hasStep := func(operand *compare.Operand, op compare.Op) bool {
		return slices.ContainsFunc(operand.Steps, func(step compare.Step) bool { return step.Op == op })
	}
	if cell.Compared.Valid {
		ruled = readStored(cell.Compared.String, c.planned.Source.Type)
	}
	for _, op := range []compare.Op{compare.OpParseTime, compare.OpAssumeTimezone} {
		switch inSource, inTarget := hasStep(c.planned.Source, op), hasStep(c.planned.Target, op); {
		case inTarget && !inSource && read.kind != model.Null:
			return nil
		case inSource && !inTarget && (ruled.kind != model.Null || read.kind == model.Null):
			return []value{ruled}
		}
	}
	for _, step := range steps {
		isMapped := func(entry compare.Replacement) bool { return entry.To == ruled.text }
		if step.Op == compare.OpValueMap && slices.ContainsFunc(step.Replacements, isMapped) {
			return []value{ruled}
		}
	}
	if len(steps) == 0 || ruled.kind == model.Null && !hasStep(c.planned.Source, compare.OpNullValues) {
		return []value{read}
	}
	return []value{read, ruled}
}

func ruleSteps(operand *compare.Operand) []compare.Step {
	return slices.DeleteFunc(slices.Clone(operand.Steps), func(step compare.Step) bool { return !step.Op.IsRule() })
}

// fit converts a value of the source to the column's type.
func (c *column) fit(v value) (value, error) {
	to := c.declared.Type
	switch {
	case v.kind == model.Null:
		return fitsIf(v, !to.NotNull)
	case c.engine == model.SQLite:
		return c.fitSQLite(v)
	case c.isCopy && v.kind == model.String && to.Kind != model.String:
		return v, nil // the engine's own text for a value that our type cannot hold, such as a zero date
	case c.isCopy:
		to = withoutLimits(to)
	}
	return c.convert(v, to)
}

// fitSQLite falls back on the value's own class, since SQLite lets any column hold any.
func (c *column) fitSQLite(v value) (value, error) {
	own := model.Type{Kind: v.kind}
	declared := c.declared.Type
	switch {
	case c.target.Kind == model.Binary:
		declared = c.target
	case declared.Kind == model.Unknown, c.isCopy:
		declared = own
	}
	if strings.HasSuffix(v.text, "+00:00") && declared.Kind == model.Timestamp && c.isCopy {
		declared.Zone = "UTC"
	}
	converted, err := c.convert(v, sqliteType(declared, v))
	if err != nil && v.kind == model.String {
		return v, nil
	}
	return converted, err
}

// equals is the plain test, which an index can answer.
func equals(c *column, literal string) string {
	if literal == sqlNull {
		return c.sql + " IS NULL"
	}
	return c.sql + " = " + literal
}
