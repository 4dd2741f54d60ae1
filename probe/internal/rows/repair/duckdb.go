package repair

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

type duckdb struct{}

func (duckdb) command() string { return "duckdb -bail DATABASE < FILE" }

// Within a transaction, DuckDB takes a deleted row to refer to its parent still.
func (duckdb) frame(hasForeignKeys bool) (opening, closing []string) {
	if hasForeignKeys {
		return nil, nil
	}
	return []string{"BEGIN"}, []string{"COMMIT"}
}

func (duckdb) name(segments ...string) string { return quoteNames(`"`, segments) }

func (d duckdb) literal(v value, c *column) string {
	if t := c.declared.Type; isNested(t.Kind) || isReadAsJSON(t) {
		return fmt.Sprintf("CAST(%s AS %s)", d.part(v, t), c.declared.Native)
	}
	return d.part(v, c.declared.Type)
}

func isReadAsJSON(t model.Type) bool {
	return t.Kind == model.Unknown && (t.Name == "VARIANT" || strings.HasPrefix(t.Name, "UNION("))
}

func (d duckdb) part(v value, t model.Type) string {
	parts := make([]string, len(v.items))
	for i, item := range v.items {
		switch v.kind {
		case model.Map:
			parts[i] = d.part(item.items[0], *t.Key) + ": " + d.part(item.items[1], *t.Elem)
		case model.Struct:
			parts[i] = d.name(v.names[i]) + " := " + d.part(item, partOf(t, i))
		default:
			parts[i] = d.part(item, partOf(t, i))
		}
	}
	list := strings.Join(parts, ", ")
	switch {
	case v.kind == model.Null:
		return sqlNull
	case v.kind == model.Map:
		return "MAP {" + list + "}"
	case v.kind == model.Struct:
		return "struct_pack(" + list + ")"
	case v.kind == model.Array:
		return "[" + list + "]"
	case v.kind == model.Binary:
		return fmt.Sprintf("unhex('%x')", v.text)
	case v.kind == model.Boolean, v.kind == model.Int128:
		return v.text
	case isReadAsJSON(t):
		return "CAST(" + quoteControls(v.text, "chr") + " AS JSON)"
	}
	return quoteControls(v.text, "chr")
}

func (duckdb) same(c *column, literal string) string {
	switch t := c.declared.Type; {
	case literal == sqlNull, isExact(t):
		return equals(c, literal)
	case t.Kind == model.String:
		return fmt.Sprintf("encode(CAST(%s AS VARCHAR)) = encode(%s)", c.sql, literal)
	case isNested(t.Kind):
		return sortedMaps(c.sql, t, 0) + " = " + sortedMaps(literal, t, 0)
	}
	return fmt.Sprintf("CAST(%s AS VARCHAR) = CAST(CAST(%s AS %s) AS VARCHAR)", c.sql, literal, c.declared.Native)
}

// sortedMaps puts the entries of every map in order, as they were when they were read.
func sortedMaps(sql string, t model.Type, depth int) string {
	item := fmt.Sprintf("item%d", depth)
	switch {
	case !strings.Contains(t.String(), string(model.Map)+"<"):
		return sql
	case t.Kind == model.Map:
		entry := sortedMaps(item, partOf(t, 0), depth+1)
		return fmt.Sprintf("list_sort(list_transform(map_entries(%s), lambda %s: %s))", sql, item, entry)
	case t.Kind == model.Array:
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", sql, item, sortedMaps(item, *t.Elem, depth+1))
	}
	parts := []string{sql + " IS NULL"}
	for i, field := range t.Fields {
		parts = append(parts, sortedMaps(fmt.Sprintf("struct_extract_at(%s, %d)", sql, i+1), field.Type, depth))
	}
	return "row(" + strings.Join(parts, ", ") + ")"
}

func (duckdb) onlyOne(t *table, condition string) string {
	if t.hasName("rowid") {
		return ""
	}
	return fmt.Sprintf("rowid = (SELECT rowid FROM %s WHERE %s LIMIT 1)", t.sql, condition)
}

func (duckdb) together([]string) []string { return nil }

// isPinned reports whether DuckDB may refuse to update a column. It updates an indexed
// or nested one by deleting the row, which a foreign key to that row forbids.
func (t *table) isPinned(i int) bool {
	if t.Engine != model.DuckDB || !t.isReferred {
		return false
	}
	declared := t.columns[i].declared
	indexes := slices.Concat(t.Of(model.PrimaryKey), t.Of(model.UniqueKey), t.Of(model.ForeignKey), t.Of(model.Index))
	return isNested(declared.Type.Kind) || isReadAsJSON(declared.Type) ||
		slices.ContainsFunc(indexes, func(index model.Constraint) bool { return slices.Contains(index.Columns, declared.Name) })
}
