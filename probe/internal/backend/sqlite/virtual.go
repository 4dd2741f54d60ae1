package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
)

// A virtualTable is what a CREATE VIRTUAL TABLE statement says.
//
// The SQLite that is linked in has no FTS5, which needs a build tag. So such a table's columns
// are taken from its statement, and its rows from the ordinary table in which FTS5 keeps them.
type virtualTable struct {
	module  string
	columns []string
	// holdsNoText is set on a search index whose text is in another table, or nowhere.
	holdsNoText bool
}

// shadowSuffixes name the tables in which each of SQLite's own modules stores a virtual table.
var shadowSuffixes = map[string][]string{
	"fts3":      {"content", "segments", "segdir", "stat"},
	"fts4":      {"content", "segments", "segdir", "docsize", "stat"},
	"fts5":      {"content", "data", "idx", "docsize", "config"},
	"rtree":     {"node", "parent", "rowid"},
	"rtree_i32": {"node", "parent", "rowid"},
}

// parseVirtual returns the zero value for any other statement.
func parseVirtual(statement string) (table virtualTable) {
	tokens := sqldb.Tokenize(model.SQLite, statement)
	using := tokens.Find("using")
	if tokens.Find("virtual") != 1 || using < 0 || using+1 == len(tokens.List) {
		return table
	}
	table.module = strings.ToLower(tokens.List[using+1].Name())
	table.holdsNoText = table.module == "fts5vocab" || table.module == "fts4aux"
	arguments, _ := tokens.Bracketed()
	for _, argument := range arguments.Split() {
		switch {
		case argument.Find("=") == 1:
			isContent := strings.EqualFold(argument.List[0].Name(), "content")
			table.holdsNoText = table.holdsNoText || isContent && (table.module == "fts4" || table.isFTS5())
		case len(argument.List) > 0:
			table.columns = append(table.columns, argument.List[0].Name())
		}
	}
	return table
}

func (v virtualTable) isFTS5() bool { return v.module == "fts5" }

// isAuxiliary reports whether a table only stores a virtual table, or only indexes text.
func (s *snapshot) isAuxiliary(entry relation) bool {
	cut := strings.LastIndex(entry.name, "_")
	if entry.virtual.holdsNoText || cut < 0 {
		return entry.virtual.holdsNoText
	}
	owner, suffix := s.relations[sqldb.FoldASCII(entry.name[:cut])].virtual, sqldb.FoldASCII(entry.name[cut+1:])
	isUsersOwn := suffix == "content" && owner.holdsNoText
	return slices.Contains(shadowSuffixes[owner.module], suffix) && !isUsersOwn
}

func (v virtualTable) schema() (schema model.Schema) {
	for _, name := range v.columns {
		schema = append(schema, model.Column{Name: name, Type: ownType("")})
	}
	return schema
}

// from is what follows FROM in a query of all of a relation's rows.
func (r relation) from() (string, error) {
	switch {
	case !r.virtual.isFTS5():
		return sqldb.Quote("main", r.name), nil
	case r.virtual.holdsNoText:
		return "", fmt.Errorf("%s is only a search index, and holds no text of its own; "+
			"compare the table that it indexes", model.TableName{r.name})
	}
	var columns []string
	for i, name := range r.virtual.columns {
		columns = append(columns, fmt.Sprintf("c%d AS %s", i, sqldb.Quote(name)))
	}
	return fmt.Sprintf("(SELECT %s FROM %s) AS %s",
		strings.Join(columns, ", "), sqldb.Quote("main", r.name+"_content"), sqldb.Quote(r.name)), nil
}
