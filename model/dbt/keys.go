package dbt

import (
	"slices"
	"strings"
)

// CandidateKeys lists the sets of columns that the project says are unique in n, the likeliest first: by a
// constraint, a test of every row, or unique_key. Few warehouses enforce any of them, so each is only a claim.
func (n *Node) CandidateKeys() (keys [][]string) {
	add := func(items []string) {
		key := columnsIn(items)
		isSame := func(other []string) bool { return slices.Equal(folded(other), folded(key)) }
		if len(key) > 0 && !slices.ContainsFunc(keys, isSame) {
			keys = append(keys, key)
		}
	}
	var primary []string // each of its columns may declare it
	for _, constraint := range n.Constraints {
		if constraint.Type == "primary_key" {
			primary = append(primary, constraint.Columns...)
		}
	}
	add(primary)
	for _, constraint := range n.Constraints {
		if constraint.Type == "unique" {
			add(constraint.Columns)
		}
	}
	// A key with no NULL pairs every row.
	for _, needsNotNull := range []bool{true, false} {
		for _, columns := range n.tested("unique", "unique_combination_of_columns", "primary_key",
			"expect_column_values_to_be_unique", "expect_compound_columns_to_be_unique") {
			if !needsNotNull || n.isTestedNotNull(columns) {
				add(columns)
			}
		}
	}
	if n.Kind == Snapshot { // whose unique_key has a row for each version
		add([]string{"dbt_scd_id"})
	} else {
		add(n.UniqueKey)
	}
	return keys
}

// tested returns the columns of each test with one of these names that covers all of n's rows.
func (n *Node) tested(names ...string) (columns [][]string) {
	for _, child := range n.Children {
		if test := child.Test; test != nil && test.Attached == n.ID && test.Where == "" &&
			slices.Contains(names, test.Name) {
			columns = append(columns, test.Columns)
		}
	}
	return columns
}

func (n *Node) isTestedNotNull(columns []string) bool {
	notNull := slices.Concat(n.tested("not_null")...)
	return !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(notNull, column) })
}

// columnsIn reads items such as `"Id"`, `a, b` and `a || '-' || b`. If what is joined is unique, so are its columns
// together. Any other expression is left as it is, and names no column.
func columnsIn(items []string) (columns []string) {
	for _, item := range items {
		item = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(item), ")"), "(")
		for part := range strings.FieldsFuncSeq(item, func(r rune) bool { return r == ',' || r == '|' }) {
			if part = strings.TrimSpace(part); part != "" && part[0] != '\'' {
				columns = append(columns, strings.Trim(part, "\"`"))
			}
		}
	}
	return columns
}

func folded(names []string) []string {
	return slices.Sorted(strings.SplitSeq(strings.ToLower(strings.Join(names, "\x00")), "\x00"))
}
