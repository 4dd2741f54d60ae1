package rowsql

import (
	"fmt"
	"slices"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// HasSubquery selects whether an expression holds a subquery.
func HasSubquery(expression string) string {
	return fmt.Sprintf(`SELECT contains(json_serialize_sql(%s)::VARCHAR, '"class":"SUBQUERY"')`,
		embedded.Literal("SELECT ("+expression+")"))
}

// Filter keeps the rows of a relation that meet a condition, which names its columns as the user does.
func Filter(relation embedded.Relation, condition string) embedded.Relation {
	var named, stored, storedNames []string
	keep := func(sql string) string {
		name := embedded.Identifier(fmt.Sprint("#", len(stored)))
		stored = append(stored, sql+" AS "+name)
		storedNames = append(storedNames, name)
		return name
	}
	relation.Columns = slices.Clone(relation.Columns)
	for i := range relation.Columns {
		column := &relation.Columns[i]
		value := natural(Value{column.SQL, column.Type})
		if column.LeadingZeros {
			value = column.DigitsSQL
		}
		if column.Name != "" {
			named = append(named, value+" AS "+embedded.Identifier(column.Name))
		}
		column.SQL = keep(column.SQL)
		if column.DigitsSQL != "" {
			column.DigitsSQL = keep(column.DigitsSQL)
		}
	}
	relation.From = fmt.Sprintf("(SELECT %s FROM (SELECT %s FROM %s) WHERE (%s))",
		list(storedNames), list(stored, named), relation.From, condition)
	relation.Rows, relation.Stored = -1, nil
	return relation
}

// natural gives a value the type that a filter expects, where it is stored as another.
func natural(v Value) string {
	switch {
	case v.Type.Kind == model.Time:
		return fmt.Sprintf("CAST(make_timestamp(%s // 1000) AS TIME)", v.SQL)
	case v.Type.Kind == model.Struct && len(v.Type.Fields) > 0:
		fields := make([]string, len(v.Type.Fields))
		for i, field := range v.Type.Fields {
			value := Value{fmt.Sprintf("struct_extract_at(%s, %d)", v.SQL, i+1), field.Type}
			fields[i] = embedded.Literal(field.Name) + ": " + natural(value)
		}
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN {%s} END", v.SQL, list(fields))
	}
	return v.SQL
}
