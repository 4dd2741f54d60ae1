package contract

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model"
)

// A sourceTable is a table as its source knows it.
type sourceTable struct {
	key, schema, name string
	comment           string
	columns           []string // none if unknown
}

// listed is a source with the tables that it loads.
type listed struct {
	*Source
	tables    []sourceTable
	failure   error    // why some or all of its tables are unknown
	unmatched []string // the keys of entries that name no table
}

// list applies a source's globs and entries to what it holds.
func (s *Source) list(listing Listing) listed {
	l := listed{Source: s, failure: cmp.Or(s.Err, listing.Err)}
	if l.failure != nil {
		return l
	}
	found := map[string]sourceTable{}
	skipped := map[string]bool{}
	switch {
	case s.Kind == FilesSource:
		found[s.Name] = s.filesTable(listing)
	case s.Kind == PythonSource:
		for key := range s.Entries {
			found[key] = sourceTable{key: key, name: key}
		}
	case listing.NoDriver:
		found, l.failure = s.namedTables()
	default:
		found, skipped = s.includedTables(listing.Tables)
	}
	for key, entry := range s.Entries {
		table, ok := found[key]
		switch {
		case entry.HasSQL && s.Kind != FilesSource:
			found[key] = sourceTable{key: key, schema: table.schema, name: cmp.Or(table.name, key)}
		case !ok && !skipped[key]:
			l.unmatched = append(l.unmatched, key)
		}
	}
	slices.Sort(l.unmatched)
	l.tables = slices.SortedFunc(maps.Values(found), func(a, b sourceTable) int {
		return cmp.Or(strings.Compare(a.schema, b.schema), strings.Compare(a.name, b.name))
	})
	return l
}

func (s *Source) filesTable(listing Listing) sourceTable {
	table := sourceTable{key: s.Name, name: s.Name}
	if len(listing.Tables) > 0 && len(listing.Tables[0].Schema) > 0 {
		table.columns = append(listing.Tables[0].Schema.Names(), s.PathColumns...)
	}
	return table
}

func (s *Source) includedTables(tables []model.Table) (found map[string]sourceTable, skipped map[string]bool) {
	found, skipped = map[string]sourceTable{}, map[string]bool{}
	sensitive := func(column string) bool {
		return matchesAny(s.SkipColumns, column) && !matchesAny(s.AllowColumns, column)
	}
	for _, table := range tables {
		_, schema, name := table.Name.Parts()
		key := schema + "." + name
		if table.Kind == model.Partition || !matchesAny(s.Include, key) || matchesAny(s.Exclude, key) {
			continue
		}
		if columns := table.Schema.Names(); slices.ContainsFunc(columns, sensitive) {
			skipped[key] = true
		} else {
			found[key] = sourceTable{key, schema, name, strings.TrimSpace(table.Comment), columns}
		}
	}
	return found, skipped
}

// namedTables finds what can be known of a source that cannot be asked.
func (s *Source) namedTables() (found map[string]sourceTable, err error) {
	found = map[string]sourceTable{}
	add := func(key string) {
		schema, name, qualified := strings.Cut(key, ".")
		if !qualified {
			schema, name = "", key
		}
		found[key] = sourceTable{key: key, schema: schema, name: name}
	}
	for key, entry := range s.Entries {
		if !entry.HasSQL {
			add(key)
		}
	}
	for _, item := range s.Include {
		if strings.ContainsAny(item, "*?[{") {
			err = fmt.Errorf("cannot list %s tables", s.Kind)
		} else if !matchesAny(s.Exclude, item) {
			add(item)
		}
	}
	return found, err
}

func matchesAny(globs []string, name string) bool {
	// A * must also match a slash in a table's name.
	unslash := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(unslash(glob), unslash(name))
	})
}
