package app

import (
	"path/filepath"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// tables is what the two catalogs say of a table and its copy.
type tables struct{ source, target model.Table }

func (d Databases) tablesOf(pair namedPair) tables {
	return tables{d.source[pair.source], d.target[pair.target]}
}

// has reports whether a glob selects a column on either side.
func (t tables) has(glob string) bool { return hasColumn(t.source, glob) || hasColumn(t.target, glob) }

// hasColumn takes an ambiguous name for one that is there, and leaves it to the comparison to refuse.
func hasColumn(table model.Table, glob string) bool {
	found, err := compare.Select(glob, table.Schema.Names(), asNames)
	return len(found) > 0 || err != nil
}

// pair gives the tables the migration's settings, with their own exceptions.
func (t tables) pair(name string, migration compare.Migration, own compare.TableSettings) TablePair {
	config := migration.Config
	config.Source.Table, config.Target.Table = t.source.Name, t.target.Name
	config.Source.Where = bothFilters(config.Source, config.Source.Where, own.SourceWhere)
	config.Target.Where = bothFilters(config.Target, config.Target.Where, own.TargetWhere)
	config.OnlyColumns = slices.Concat(own.OnlyColumns, t.selecting(migration.OnlyColumns))
	config.RequiredColumns = nil // some table has each, which is enough
	if config.OutputPath != "" {
		config.OutputPath = filepath.Join(config.OutputPath, folderName.Replace(name))
	}
	if accepted, has := migration.AcceptedByTable[name]; has {
		config.Accepted = &accepted
	}
	if own.Threshold != nil {
		config.Threshold = *own.Threshold
	}
	switch {
	case own.NoKey:
		config.PrimaryKeys, config.InferKeys = nil, false
	case len(own.PrimaryKeys) > 0:
		config.PrimaryKeys = own.PrimaryKeys
	case !t.takesKey(migration.PrimaryKeys):
		config.PrimaryKeys = nil
	}
	config.Rules = slices.Concat(own.Rules, t.fitting(migration.Rules))
	for _, rule := range own.Rules {
		config.RequiredColumns = append(config.RequiredColumns, rule.ColumnNames...)
		if rule.RenameTo != "" {
			config.RequiredColumns = append(config.RequiredColumns, rule.RenameTo)
		}
	}
	pair := TablePair{Name: name, Config: config, View: t.source.Kind == model.View || t.target.Kind == model.View}
	if hasNoColumn(t.source) && hasNoColumn(t.target) {
		pair.Err = configErrorf("it has no column, so its rows cannot be read; leave it out with --exclude")
	}
	return pair
}

// folderName keeps a table's name within one folder's. A name with a dot is already in quotes, so none is "..".
var folderName = strings.NewReplacer("%", "%25", "/", "%2F", `\`, "%5C", `"`, "%22", ":", "%3A", "\x00", "%00")

// takesKey reports whether a key given for all tables serves these:
// they have its columns, and declare no usable key of their own.
func (t tables) takesKey(key []string) bool {
	serves := func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(column string) bool {
			return !hasColumn(t.source, column) || !hasColumn(t.target, column)
		})
	}
	return serves(key) && !serves(t.source.PrimaryKey) && !serves(t.target.PrimaryKey)
}

// selecting returns the globs that select a column of these tables.
func (t tables) selecting(globs []string) []string {
	return slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !t.has(glob) })
}

// fitting cuts rules that are meant for every table down to the columns that these have.
func (t tables) fitting(rules []compare.Rule) (fitted []compare.Rule) {
	for _, rule := range rules {
		if len(rule.ColumnNames) == 1 && rule.RenameTo != "" && !t.canRename(rule.ColumnNames[0], rule.RenameTo) {
			rule.RenameTo = ""
		}
		rule.ColumnNames = t.selecting(rule.ColumnNames)
		if rule.Pattern != "" && !t.hasPattern(rule.Pattern) {
			rule.Pattern = ""
		}
		if len(rule.ColumnNames) > 0 || rule.Pattern != "" {
			fitted = append(fitted, rule)
		}
	}
	return fitted
}

func (t tables) canRename(from, to string) bool {
	return hasColumn(t.source, from) && hasColumn(t.target, to)
}

func (t tables) hasPattern(pattern string) bool {
	settings := compare.DiffSettings()
	settings.Rules = []compare.Rule{{Pattern: pattern}}
	unused, _ := compare.FindUnusedRules(settings, t.source.Schema, t.target.Schema) // the comparison reports an error
	return len(unused) == 0
}

// lacksOnlyColumns reports whether a table has none of the columns that alone are to be compared.
func (d Databases) lacksOnlyColumns(migration compare.Migration, pair namedPair) bool {
	t := d.tablesOf(pair)
	return len(migration.OnlyColumns) > 0 && len(pair.settings.OnlyColumns) == 0 &&
		t.source.Fault == nil && t.target.Fault == nil && len(t.selecting(migration.OnlyColumns)) == 0
}

// checkColumnNames refuses a name in the settings of every table that selects a column in none.
func (d Databases) checkColumnNames(migration compare.Migration, pairs []namedPair) error {
	inSomeTable := func(holds func(tables) bool) bool {
		return slices.ContainsFunc(pairs, func(pair namedPair) bool { return holds(d.tablesOf(pair)) })
	}
	names := slices.Concat(migration.OnlyColumns, migration.RequiredColumns)
	for _, rule := range migration.Rules {
		names = append(names, rule.ColumnNames...)
	}
	// A key that no table needs does no harm.
	if inSomeTable(tables.declareNoKey) {
		names = append(names, migration.PrimaryKeys...)
	}
	for _, name := range names {
		if !inSomeTable(func(t tables) bool { return t.has(name) }) {
			return d.selectsNoColumn(name, pairs)
		}
	}
	for _, rule := range migration.Rules {
		if rule.Pattern != "" && !inSomeTable(func(t tables) bool { return t.hasPattern(rule.Pattern) }) {
			return configErrorf("the pattern %q selects no column in any table", rule.Pattern)
		}
		if len(rule.ColumnNames) != 1 || rule.RenameTo == "" {
			continue
		}
		if from := rule.ColumnNames[0]; !inSomeTable(func(t tables) bool { return t.canRename(from, rule.RenameTo) }) {
			return configErrorf("no table has %q in the source and %q in the target", from, rule.RenameTo)
		}
	}
	return nil
}

func (t tables) declareNoKey() bool {
	return t.source.Kind == model.BaseTable && t.target.Kind == model.BaseTable &&
		len(t.source.PrimaryKey)+len(t.target.PrimaryKey) == 0
}

// selectsNoColumn suggests a name as TABLE.COLUMN if it was given so.
func (d Databases) selectsNoColumn(name string, pairs []namedPair) error {
	var known []string
	for _, pair := range pairs {
		t := d.tablesOf(pair)
		for _, column := range slices.Concat(t.source.Schema.Names(), t.target.Schema.Names()) {
			known = append(known, column, pair.name()+"."+column)
		}
	}
	return configErrorf("%q selects no column in any table%s", name, nearest(name, known))
}

func hasNoColumn(table model.Table) bool { return table.Fault == nil && len(table.Schema) == 0 }
