// Package repair writes the statements that would make a target's rows equal its source's. It runs none.
//
// Each differing row becomes a change, whose values are converted to the target's types without loss. The
// changes of all the tables are then put in an order that the target's unique and foreign keys allow.
package repair

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"driftline/model"
	"driftline/model/compare"
)

// A Database is the tables of one target that were compared.
type Database struct {
	Engine model.Engine
	Tables []*Table
	// Catalog has the structure of all its tables, compared or not.
	Catalog []model.Structure
	// Notes open the script, as comments.
	Notes []string
}

// Script writes the repair. It uses the tables up.
func (d Database) Script() compare.RepairScript {
	tables := d.parentsFirst()
	links := linksOf(tables)
	var deletes, others []*change
	for _, t := range tables {
		d.prepare(t)
		own := slices.DeleteFunc(slices.Clone(t.changes), func(c *change) bool { return c.after != nil })
		deletes = append(own, deletes...)
		others = append(others, slices.DeleteFunc(slices.Clone(t.changes), func(c *change) bool { return c.after == nil })...)
	}
	groups := order(append(deletes, others...), links)

	w := &writer{dialect: dialects[d.Engine]}
	w.comment("driftline wrote this script and has not run it.")
	w.comment("It makes the target's rows equal the source's, as they were when they were compared.")
	if w.dialect != nil {
		w.comment("Read it, and run it with: " + w.dialect.command())
	}
	notes := slices.Clone(d.Notes)
	for _, t := range tables {
		notes = append(notes, d.caveats(t)...)
	}
	w.paragraph(notes)
	w.paragraph(w.unrepaired(tables))
	w.statements(groups, slices.ContainsFunc(tables, func(t *table) bool { return t.isReferred }))
	w.script.SQL = w.out.Bytes()
	return w.script
}

// parentsFirst orders the tables by name, but each after those that it refers to.
func (d Database) parentsFirst() (ordered []*table) {
	byName := map[string]*table{}
	for _, t := range d.Tables {
		byName[t.Table.String()] = &t.table
	}
	var visit func(name string)
	visit = func(name string) {
		t := byName[name]
		if t == nil {
			return
		}
		delete(byName, name)
		for _, key := range t.Of(model.ForeignKey) {
			visit(key.References.Table.String())
		}
		ordered = append(ordered, t)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		visit(name)
	}
	return ordered
}

func linksOf(tables []*table) (links []link) {
	for _, child := range tables {
		for _, key := range child.Of(model.ForeignKey) {
			at := slices.IndexFunc(tables, func(t *table) bool { return slices.Equal(t.Table, key.References.Table) })
			if at < 0 {
				continue
			}
			l := link{child, tables[at], child.positions(key.Columns), tables[at].positions(key.References.Columns)}
			if l.from != nil && l.referred != nil {
				links = append(links, l)
			}
		}
	}
	return links
}

// A referrer is a foreign key, with the table that has it.
type referrer struct {
	table model.TableName
	model.Constraint
}

func (d Database) referrers(t *table) (found []referrer) {
	for _, other := range d.Catalog {
		for _, key := range other.Constraints {
			if key.Kind == model.ForeignKey && slices.Equal(key.References.Table, t.Table) {
				found = append(found, referrer{other.Table, key})
			}
		}
	}
	return found
}

// prepare merges the changes that are of one row, and says why of those that no statement can make.
func (d Database) prepare(t *table) {
	for _, key := range d.referrers(t) {
		t.isReferred = true
		t.mergeOn(t.positions(key.References.Columns))
	}
	t.mergeOn(t.positions(t.PrimaryKey()))
	for _, c := range t.changes {
		c.why = cmp.Or(c.refusal(), c.why)
	}
}

// refusal says why the target would not take a change's statement, if it would not.
func (c *change) refusal() string {
	t := c.table
	switch {
	case t.Kind == model.View || t.Kind == model.MaterializedView:
		return "it is a " + string(t.Kind)
	case t.IsInherited:
		return "the row may belong to a table that inherits from it, so repair those tables first"
	case c.before == nil || c.why != "":
		return ""
	case t.find(c.before) == "":
		return "it has no key, and a column hides the row's id"
	}
	for i, literal := range c.after {
		switch column := t.columns[i]; {
		case literal == c.before[i]:
		case column.isAlways:
			return column.sql + " is an identity that no update may set"
		case t.isPinned(i):
			return "DuckDB cannot update " + column.sql + " in a row that a foreign key may refer to"
		}
	}
	return ""
}

// caveats says what could keep a table from matching after the script, and what else the script would change.
func (d Database) caveats(t *table) (notes []string) {
	events := map[string]bool{}
	for _, c := range t.changes {
		events[c.event()] = events[c.event()] || c.why == ""
	}
	happens := func(event string) bool { return events[event] }
	for _, name := range t.summary.SourceOnly {
		notes = append(notes, fmt.Sprintf("%s lacks the column %s, which this script does not add.",
			t.sql, t.dialect.name(name)))
	}
	for _, declared := range t.Schema {
		if events["insert"] && t.positions([]string{declared.Name}) == nil {
			notes = append(notes, fmt.Sprintf("New rows of %s get no value from the source for the ignored column %s.",
				t.sql, t.dialect.name(declared.Name)))
		}
	}
	for _, trigger := range t.Of(model.Trigger) {
		if trigger.Name != "" && slices.ContainsFunc(trigger.Events, happens) {
			notes = append(notes, fmt.Sprintf("The %s on %s may undo the repair, or change other rows. "+
				"Disable it while this script runs.", trigger, t.sql))
		}
	}
	if why := t.Unread[model.Trigger]; why != "" && t.Kind == model.BaseTable && len(t.changes) > 0 {
		notes = append(notes, fmt.Sprintf("The triggers of %s are not known: %s.", t.sql, why))
	}
	for _, sequence := range t.Of(model.Sequence) {
		if events["insert"] && (t.Engine == model.Postgres || t.Engine == model.DuckDB) {
			notes = append(notes, fmt.Sprintf("The sequence of %s.%s does not move for new rows. "+
				"diff --strict says if it is then behind.", t.sql, t.dialect.name(sequence.Columns[0])))
		}
	}
	for _, key := range d.referrers(t) {
		isCompared := slices.ContainsFunc(d.Tables, func(other *Table) bool { return slices.Equal(other.Table, key.table) })
		if events["delete"] && !isCompared {
			notes = append(notes, fmt.Sprintf("Rows are deleted from %s. %s was not compared, and refers to it with "+
				"ON DELETE %s.", t.sql, t.dialect.name(key.table...), strings.ToUpper(key.References.OnDelete)))
		}
	}
	return notes
}

type writer struct {
	dialect dialect
	out     bytes.Buffer
	script  compare.RepairScript
}

// comment escapes whatever could end the line.
func (w *writer) comment(text string) {
	w.out.WriteString("-- ")
	for _, r := range text {
		quoted := strconv.QuoteRune(r)
		if unicode.IsGraphic(r) {
			w.out.WriteRune(r)
		} else {
			w.out.WriteString(quoted[1 : len(quoted)-1])
		}
	}
	w.out.WriteByte('\n')
}

func (w *writer) paragraph(comments []string) {
	if len(comments) > 0 {
		w.out.WriteByte('\n')
	}
	for _, text := range comments {
		w.comment(text)
	}
}

func (w *writer) unrepaired(tables []*table) (comments []string) {
	for _, t := range tables {
		for _, c := range t.changes {
			if c.why != "" {
				comments = append(comments, fmt.Sprintf("Cannot %s %s: %s.", c.event(), c.subject(), c.why))
			}
		}
	}
	w.script.Unrepaired = len(comments)
	return comments
}

func (w *writer) statements(groups [][]*step, hasForeignKeys bool) {
	var body []string
	for _, group := range groups {
		if group[0].why != "" {
			continue
		}
		// Updates go first, before a delete can cascade to their rows.
		slices.SortStableFunc(group, func(a, b *step) int { return strings.Compare(b.event(), a.event()) })
		statements := make([]string, len(group))
		for i, s := range group {
			statements[i] = s.statement()
		}
		w.script.Statements += len(statements)
		if len(group[0].cycle()) > 0 {
			statements = w.dialect.together(statements)
		}
		body = append(body, statements...)
	}
	if body == nil {
		w.paragraph([]string{"There is no statement to run."})
		return
	}
	opening, closing := w.dialect.frame(hasForeignKeys)
	for _, part := range [][]string{opening, body, closing} {
		if len(part) > 0 {
			w.out.WriteString("\n" + strings.Join(part, ";\n") + ";\n")
		}
	}
}
