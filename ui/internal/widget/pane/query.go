package pane

import (
	"slices"
	"strings"
)

// Facts describe a row to filters and to copying.
type Facts struct {
	// Cells are the row's text, under the content's headings.
	Cells []string
	// Copy is what copying the row's cell gives.
	Copy string
	// Search is the text in which a filter looks, if that is not Cells.
	Search []string
	// States are the words that is: accepts for the row.
	States []string
	// HasColumn answers col:. It may be nil.
	HasColumn func(name string) bool
}

// A Query is a filter. A row must meet all of its terms.
type Query []Term

// A Term is one word of a filter: text, is:STATE or col:NAME, negated by a leading "!".
type Term struct {
	Field string // "", "is" or "col"
	Text  string // in lower case
	Not   bool
}

// ParseQuery reads a filter. Double quotes keep spaces, and a leading "!" or "is:", as text.
func ParseQuery(text string) Query {
	quoted := false
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	})
	var query Query
	for _, word := range words {
		var term Term
		word, term.Not = strings.CutPrefix(word, "!")
		if field, rest, ok := strings.Cut(word, ":"); ok && (field == "is" || field == "col") {
			term.Field, word = field, rest
		}
		if term.Text = strings.ReplaceAll(word, `"`, ""); term.Text != "" {
			query = append(query, term)
		}
	}
	return query
}

// Matches reports whether a row meets every term.
func (q Query) Matches(row Facts) bool {
	return !slices.ContainsFunc(q, func(t Term) bool { return t.finds(row) == t.Not })
}

func (t Term) finds(row Facts) bool {
	switch t.Field {
	case "is":
		return slices.ContainsFunc(row.States, func(state string) bool { return strings.HasPrefix(state, t.Text) })
	case "col":
		return row.HasColumn != nil && row.HasColumn(t.Text)
	}
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), t.Text) }
	if row.Search != nil {
		return slices.ContainsFunc(row.Search, holds)
	}
	return slices.ContainsFunc(row.Cells, holds)
}
