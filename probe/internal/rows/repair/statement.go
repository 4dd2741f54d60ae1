package repair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// event is the word by which a trigger knows a change.
func (c *change) event() string {
	switch {
	case c.before == nil:
		return "insert"
	case c.after == nil:
		return "delete"
	}
	return "update"
}

func (c *change) statement() string {
	t := c.table
	switch {
	case c.before == nil:
		return t.insertOf(c.after)
	case c.after == nil:
		return fmt.Sprintf("DELETE FROM %s WHERE %s", t.sql, t.find(c.before))
	}
	var settings []string
	for i, column := range t.columns {
		if c.after[i] != c.before[i] && !column.isGenerated {
			settings = append(settings, column.sql+" = "+c.after[i])
		} else if column.isStamped {
			settings = append(settings, column.sql+" = "+column.sql)
		}
	}
	return fmt.Sprintf("UPDATE %s SET %s WHERE %s", t.sql, strings.Join(settings, ", "), t.find(c.before))
}

func (t *table) insertOf(r row) string {
	var names, literals []string
	overriding := ""
	for i, column := range t.columns {
		if r[i] == "" || column.isGenerated {
			continue
		}
		names, literals = append(names, column.sql), append(literals, r[i])
		if column.isAlways {
			overriding = " OVERRIDING SYSTEM VALUE"
		}
	}
	return fmt.Sprintf("INSERT INTO %s (%s)%s VALUES (%s)",
		t.sql, strings.Join(names, ", "), overriding, strings.Join(literals, ", "))
}

// find follows WHERE, and picks exactly one row of the target. It gives "" if nothing can.
func (t *table) find(r row) string {
	for _, key := range t.uniques {
		if key.isWhole && t.token(r, key.columns) != "" && t.isPlain(key.columns) {
			return t.condition(r, key.columns, equals)
		}
	}
	// No constraint vouches for any key, so the row must also still be as it was read.
	var columns []int
	for i, column := range t.columns {
		if !column.isGenerated && !column.isIgnored {
			columns = append(columns, i)
		}
	}
	condition := t.condition(r, columns, t.dialect.same)
	for _, filter := range t.summary.Filters {
		if filter.Side == compare.Target {
			condition += " AND (" + filter.Where + "\n)" // it may end in a comment
		}
	}
	return t.dialect.onlyOne(t, condition)
}

// isPlain is false of SQLite's times, whose literals may not be the text that is stored.
func (t *table) isPlain(columns []int) bool {
	return t.Engine != model.SQLite || !slices.ContainsFunc(columns, t.isSpelledAnew)
}

func (t *table) isSpelledAnew(i int) bool {
	return t.columns[i].target.Kind == model.Time || t.columns[i].target.Kind == model.Timestamp
}

func (t *table) condition(r row, columns []int, test func(*column, string) string) string {
	tests := make([]string, len(columns))
	for n, i := range columns {
		tests[n] = test(t.columns[i], r[i])
	}
	return strings.Join(tests, " AND ")
}

// subject names the row of a change, by its key or else by its first columns.
func (c *change) subject() string {
	r, shown := c.before, len(c.table.summary.Keys)
	if r == nil {
		r = c.after
	}
	if shown == 0 {
		shown = min(len(r), 5)
	}
	parts := make([]string, shown)
	for i := range parts {
		parts[i] = fmt.Sprintf("%s = %.60s", c.table.columns[i].sql, cmp.Or(r[i], "?"))
	}
	return fmt.Sprintf("%s (%s)", c.table.sql, strings.Join(parts, ", "))
}
