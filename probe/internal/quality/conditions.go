package quality

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/odcs"
)

// A relation is a table as the statements read it, under the name x.
type relation struct {
	dialect
	from    string
	schema  model.Schema
	columns []value
	// families has the declared logical type of each column, by its live name.
	families map[string]string
	// hasEveryKey is set for JSON, where a key that no record has is NULL in all of them.
	hasEveryKey bool
	// losses word what a file's reader changed, which no rule sees.
	losses []string
}

// A test gives the condition under which a value counts against a rule.
type test func(value) (string, error)

var nothing = value{sql: "NULL", Type: model.Type{Kind: model.Null}}

func (r *relation) column(name string) (value, error) {
	switch at := odcs.Find(r.schema, name); {
	case at >= 0:
		return r.columns[at], nil
	case r.hasEveryKey || len(r.schema) == 0:
		return nothing, nil
	}
	return value{}, refusal("the table has no column %s", name)
}

func (r *relation) familyOf(path odcs.Path) string {
	if at := odcs.Find(r.schema, path[0]); at >= 0 && len(path) == 1 {
		return r.families[r.schema[at].Name]
	}
	return ""
}

func isListStep(step string) bool {
	return step == odcs.Items || step == odcs.Keys || step == odcs.Values
}

// field reads a field of a struct.
func (r *relation) field(v value, name string) (value, error) {
	at := odcs.Find(v.Fields, name)
	switch {
	case v.Kind == model.Null, v.Kind == model.Struct && at < 0 && r.hasEveryKey:
		return nothing, nil
	case v.Kind != model.Struct || at < 0:
		return value{}, v.refuse("field " + name)
	case r.isLocal:
		return r.part(fmt.Sprintf("struct_extract_at(%s, %d)", v.sql, at+1), v.Fields[at].Type)
	case r.engine == model.ClickHouse:
		return r.part(fmt.Sprintf("tupleElement(%s, %d)", v.sql, at+1), v.Fields[at].Type)
	}
	return r.part(v.sql+"."+r.quote(v.Fields[at].Name), v.Fields[at].Type)
}

// part is a value inside another. No driver has seen to it that its text compares by its bytes.
func (r *relation) part(sql string, t model.Type) (value, error) {
	v := value{sql: sql, Type: t}
	switch {
	case r.isLocal || r.engine == model.Postgres || !v.isText():
	case r.text != "":
		v.sql = fmt.Sprintf(r.text, sql)
	case t.Kind != model.String || t.Name != "" && t.Name != "char":
		return v, v.refuse("text inside a nested value")
	}
	return v, nil
}

// list reads the items of a list, or the keys or values of a map, and gives the type of one.
func (r *relation) list(v value, step string) (sql string, item model.Type, err error) {
	switch {
	case v.Kind == model.Array && step == odcs.Items:
		return v.sql, *v.Elem, nil
	case v.Kind == model.Map && step == odcs.Keys:
		sql, err = r.fill(r.mapKeys, "read the keys of a map", v.sql)
		return sql, *v.Key, err
	case v.Kind == model.Map && step == odcs.Values:
		sql, err = r.fill(r.mapValues, "read the values of a map", v.sql)
		return sql, *v.Elem, err
	}
	return "", item, v.refuse("items")
}

// reach follows names from a value to one of its fields.
func (r *relation) reach(v value, names odcs.Path) (_ value, err error) {
	for _, name := range names {
		if v, err = r.field(v, name); err != nil {
			return v, err
		}
	}
	return v, nil
}

// where is true of the rows in which any value at a path meets a test. A NULL has no parts to test.
func (r *relation) where(path odcs.Path, meets test) (string, error) {
	column, err := r.column(path[0])
	if err != nil {
		return "", err
	}
	return r.within(column, path[1:], meets)
}

func (r *relation) within(v value, rest odcs.Path, meets test) (string, error) {
	switch {
	case len(rest) == 0:
		return meets(v)
	case v.Kind == model.Null:
		return never, nil
	case !isListStep(rest[0]):
		field, err := r.field(v, rest[0])
		if err != nil {
			return "", err
		}
		condition, err := r.within(field, rest[1:], meets)
		return v.sql + " IS NOT NULL AND (" + condition + ")", err
	}
	list, itemType, err := r.list(v, rest[0])
	if err != nil {
		return "", err
	}
	name := fmt.Sprint("driftline_item", len(rest))
	item, err := r.part(name, itemType)
	if err != nil {
		return "", err
	}
	condition, err := r.within(item, rest[1:], meets)
	if err != nil {
		return "", err
	}
	return r.fill(r.anyItem, "read the items of a list", list, name, "("+condition+")")
}

// breaks is true of the rows that count against a rule, for each rule that one row can break by itself.
func (r *relation) breaks(rule odcs.Rule) (string, error) {
	path := rule.Columns[0]
	family := r.familyOf(path)
	switch rule.Metric {
	case odcs.Duplicates:
		return r.repeatsInList(path)
	case odcs.Missing:
		return r.where(path, func(v value) (string, error) {
			if len(rule.Missing) == 0 || v.Kind == model.Null {
				return v.sql + " IS NULL", nil
			}
			listed, err := r.isListed(v, rule.Missing, family, rule.Zone)
			return v.sql + " IS NULL OR " + listed, err
		})
	}
	return r.where(path, func(v value) (_ string, err error) {
		if v.Kind == model.Null {
			return never, nil
		}
		kept := make([]string, len(rule.Limits))
		for i := 0; i < len(kept) && err == nil; i++ {
			kept[i], err = r.keeps(v, rule.Limits[i], family, rule.Zone)
		}
		return v.sql + " IS NOT NULL AND NOT (" + strings.Join(kept, " AND ") + ")", err
	})
}

// isInList reports whether a rule is about the items of a list. Those are unique if no one list repeats any.
func isInList(rule odcs.Rule) bool {
	return len(rule.Columns) == 1 && slices.ContainsFunc(rule.Columns[0], isListStep)
}

func (r *relation) repeatsInList(path odcs.Path) (string, error) {
	last := len(path) - 1
	for !isListStep(path[last]) {
		last--
	}
	return r.where(path[:last], func(v value) (string, error) {
		if v.Kind == model.Null {
			return never, nil
		}
		list, itemType, err := r.list(v, path[last])
		if err != nil {
			return "", err
		}
		if names := path[last+1:]; len(names) > 0 {
			field, err := r.reach(value{sql: "driftline_item", Type: itemType}, names)
			if err == nil {
				list, err = r.fill(r.mapItems, "compare the items of a list", list, "driftline_item", field.sql)
			}
			if err != nil {
				return "", err
			}
		}
		return r.fill(r.repeats, "compare the items of a list", list)
	})
}

// values reads the one value that each path has in a row.
func (r *relation) values(paths []odcs.Path) (values []value, _ error) {
	for _, path := range paths {
		if slices.ContainsFunc(path, isListStep) {
			return nil, refusal("%s is inside a list, so a row has many of it", path.String())
		}
		v, err := r.column(path[0])
		if err == nil {
			v, err = r.reach(v, path[1:])
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// A key is some columns, spelled so that they are equal only if they are the same.
type key []string

func (r *relation) key(paths []odcs.Path) (k key, _ error) {
	values, err := r.values(paths)
	for _, v := range values {
		k = append(k, r.comparable(v))
	}
	return k, err
}

func (k key) list() string { return strings.Join(k, ", ") }

// isWhole is true of a key that holds no NULL.
func (k key) isWhole() string { return strings.Join(k, " IS NOT NULL AND ") + " IS NOT NULL" }

// each spells a template, of a column and its number from 1, for every column.
func (k key) each(template, separator string) string {
	parts := make([]string, len(k))
	for i, column := range k {
		parts[i] = fmt.Sprintf(template, column, i+1)
	}
	return strings.Join(parts, separator)
}

// all selects a key's whole values.
func (r *relation) all(k key) string {
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s", k.each("%[1]s AS driftline_key%[2]d", ", "), r.from, k.isWhole())
}

// repeated selects each value of a key that occurs more than once.
func (r *relation) repeated(k key) string {
	return r.all(k) + " GROUP BY " + k.each("%[2]d", ", ") + " HAVING count(*) > 1"
}

// isIn is true of the rows whose key is among those that [relation.all] or [relation.repeated] selects.
func (r *relation) isIn(k key, selected string) string {
	if r.engine == model.ClickHouse { // which has no subqueries that refer to the row
		return "((" + k.list() + ") IN (" + selected + "))"
	}
	return fmt.Sprintf("EXISTS (SELECT 1 FROM (%s) AS other WHERE %s)",
		selected, k.each("other.driftline_key%[2]d = %[1]s", " AND "))
}
