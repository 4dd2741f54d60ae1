package repair

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// An Input is a finished comparison of one table.
type Input struct {
	Summary compare.Summary
	// Columns are those of the plan that the target has, keys first.
	Columns []compare.Column
	// Ignored are more columns, which were not compared. Only a row to insert has their cells.
	Ignored        []compare.Column
	Source, Target embedded.Relation
	SourceEngine   model.Engine
	// Structure is the target's.
	Structure model.Structure
}

// A Cell is one column of a differing row, as the embedded engine spells it.
type Cell struct {
	// Source and Target are as they were read, and Compared is the source's value after its rule.
	Source, Compared, Target sql.NullString
	Differs                  bool
}

// A Table gathers the changes that one table needs.
type Table struct{ table }

type table struct {
	model.Structure
	dialect dialect
	sql     string // its name
	columns []*column
	summary compare.Summary
	// uniques are its unique keys over those columns, with the primary key first.
	uniques []unique
	changes []*change
	// whyNoInserts is set if the target needs a value that the source lacks.
	whyNoInserts string
	// isReferred is whether any table has a foreign key to it.
	isReferred bool
	// spares counts the values on which its columns have been parked.
	spares int
}

// A unique is a key of the target.
type unique struct {
	columns []int
	// isWhole is false of a partial index, or one on expressions.
	isWhole bool
}

// A row has the literal of each column, or "" where the value is not known. A nil row does not exist.
type row []string

// A change is one statement: an insert, an update or a delete.
type change struct {
	table         *table
	before, after row
	// why says why it cannot be made.
	why string
}

// NewTable starts the repair of a table.
func NewTable(in Input) (*Table, error) {
	t := table{Structure: in.Structure, dialect: dialects[in.Structure.Engine], summary: in.Summary}
	t.sql = t.dialect.name(t.Table...)
	for i, planned := range slices.Concat(in.Columns, in.Ignored) {
		if t.Schema.Index(planned.Target.Name) < 0 {
			return nil, errors.New(cmp.Or(t.Unread[model.PrimaryKey], "its columns changed while it was being read"))
		}
		t.columns = append(t.columns, newColumn(in, planned))
		t.columns[i].isIgnored = i >= len(in.Columns)
	}
	for _, key := range slices.Concat(t.Of(model.PrimaryKey), t.Of(model.UniqueKey)) {
		if columns := t.positions(key.Columns); columns != nil {
			t.uniques = append(t.uniques, unique{columns, key.Where == "" && key.Expression == ""})
		}
	}
	for _, declared := range t.Schema {
		at := t.positions([]string{declared.Name})
		if declared.Type.NotNull && !t.fillsIn(declared.Name) && (at == nil || t.columns[at[0]].planned.Source == nil) {
			t.whyNoInserts = t.dialect.name(declared.Name) + " needs a value, and was not compared"
		}
	}
	return &Table{t}, nil
}

// positions finds some of the target's columns, or gives nil if one was not read.
func (t *table) positions(names []string) (positions []int) {
	for _, name := range names {
		at := slices.IndexFunc(t.columns, func(c *column) bool { return c.declared.Name == name })
		if at < 0 {
			return nil
		}
		positions = append(positions, at)
	}
	return positions
}

func (t *table) fillsIn(name string) bool {
	return slices.ContainsFunc(slices.Concat(t.Of(model.Default), t.Of(model.Sequence), t.Of(model.Generated)),
		func(c model.Constraint) bool { return c.Columns[0] == name })
}

func (t *table) hasName(name string) bool {
	return slices.ContainsFunc(t.Schema, func(c model.Column) bool { return strings.EqualFold(c.Name, name) })
}

// Add takes a differing row, with a cell for each of the input's columns.
func (t *Table) Add(kind compare.RowKind, cells []Cell) {
	c := &change{table: &t.table}
	if kind != compare.Removed {
		c.before = make(row, len(cells))
		for i, cell := range cells {
			c.before[i] = t.columns[i].held(cell)
		}
	}
	switch kind {
	case compare.Removed:
		t.insert(c, cells)
	case compare.Changed:
		t.update(c, cells)
	default:
		t.changes = append(t.changes, c)
	}
}

func (t *table) insert(c *change, cells []Cell) {
	c.after, c.why = make(row, len(cells)), t.whyNoInserts
	for i, column := range t.columns {
		if column.planned.Source == nil {
			continue
		}
		var why string
		if c.after[i], why = column.wanted(cells[i]); why != "" && !column.isGenerated {
			c.why = why
		}
	}
	t.changes = append(t.changes, c)
}

// update sets the cells that can be set, and leaves the others to a change that cannot be made.
func (t *table) update(c *change, cells []Cell) {
	c.after = slices.Clone(c.before)
	var stuck []int
	var whys []string
	for i, column := range t.columns {
		if !cells[i].Differs || column.isGenerated {
			continue
		}
		literal, why := column.wanted(cells[i])
		if literal == c.before[i] {
			why = fmt.Sprintf("%s holds the source's value, which the settings do not take for a match", column.sql)
		}
		if why != "" {
			stuck, whys = append(stuck, i), append(whys, why)
			continue
		}
		c.after[i] = literal
	}
	isPartial := !slices.Equal(c.before, c.after)
	if isPartial {
		t.changes = append(t.changes, c)
	}
	if stuck == nil && isPartial {
		return
	}
	if stuck == nil {
		whys = []string{"it differs only in columns that the target computes"}
	}
	rest := &change{table: t, before: c.after, after: slices.Clone(c.after), why: strings.Join(whys, ", and ")}
	for _, i := range stuck {
		rest.after[i] = ""
	}
	t.changes = append(t.changes, rest)
}

// token is equal for two rows that a key takes for the same. It is "" if the key does not bind the row.
func (t *table) token(r row, columns []int) string {
	var token strings.Builder
	for _, i := range columns {
		if r == nil || r[i] == "" || r[i] == sqlNull {
			return ""
		}
		part := r[i]
		if t.columns[i].ignoresCase {
			part = strings.ToLower(strings.TrimRight(part, "' "))
		}
		token.WriteString(part + "\x00")
	}
	return token.String()
}

// mergeOn makes one update of a delete and an insert that share a key, so that what refers to the row stays.
func (t *table) mergeOn(key []int) {
	deletes := map[string]*change{}
	for _, c := range t.changes {
		if token := t.token(c.before, key); c.after == nil && token != "" {
			deletes[token] = c
		}
	}
	t.changes = slices.DeleteFunc(t.changes, func(insert *change) bool {
		token := t.token(insert.after, key)
		merged := deletes[token]
		if insert.before != nil || merged == nil {
			return false
		}
		delete(deletes, token)
		merged.after = insert.after
		if insert.why != t.whyNoInserts {
			merged.why = insert.why
		}
		for i, column := range t.columns {
			if column.planned.Source == nil || column.isIgnored {
				merged.after[i] = merged.before[i]
			}
		}
		return true
	})
}
