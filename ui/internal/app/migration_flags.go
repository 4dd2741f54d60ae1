package app

import (
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
)

// ApplyFlags adds what flags say to a migration's settings: to those of one table where they name it.
func (d Databases) ApplyFlags(migration *compare.Migration, columns []ColumnFlag, filters []FilterFlag) error {
	columns = slices.DeleteFunc(slices.Clone(columns), func(flag ColumnFlag) bool {
		return d.renameTable(migration, flag)
	})
	pairs, err := d.pairNames(*migration)
	if err != nil {
		return err
	}
	var general []ColumnFlag
	byTable := map[string][]ColumnFlag{}
	for _, flag := range columns {
		own, err := d.forTables(flag, pairs)
		if err != nil {
			return err
		}
		if len(own) == 0 {
			general = append(general, flag)
		}
		for table, flag := range own {
			byTable[table] = append(byTable[table], flag)
		}
	}
	ApplyFlags(&migration.Settings, general)
	for _, pair := range pairs {
		if own := byTable[pair.source]; len(own) > 0 {
			d.tablesOf(pair).applyFlags(settingsOf(migration, pair.source), own, general)
		}
	}
	for _, filter := range filters {
		if err := applyFilter(migration, filter, pairs); err != nil {
			return err
		}
	}
	return nil
}

// renameTable takes a --rename that names two tables, unless it also names two columns.
func (d Databases) renameTable(migration *compare.Migration, flag ColumnFlag) bool {
	_, inSource := d.source[flag.Column]
	_, inTarget := d.target[flag.Rule.RenameTo]
	namesColumns := anyHasColumn(d.source, flag.Column) && anyHasColumn(d.target, flag.Rule.RenameTo)
	if !inSource || !inTarget || namesColumns {
		return false
	}
	settingsOf(migration, flag.Column).Target = flag.Rule.RenameTo
	return true
}

func anyHasColumn(tables map[string]model.Table, name string) bool {
	for _, table := range tables {
		if table.Schema.Index(name) >= 0 {
			return true
		}
	}
	return false
}

func settingsOf(migration *compare.Migration, table string) *compare.TableSettings {
	i := slices.IndexFunc(migration.Tables, func(settings compare.TableSettings) bool { return settings.Name == table })
	if i < 0 {
		i = len(migration.Tables)
		migration.Tables = append(migration.Tables, compare.TableSettings{Name: table})
	}
	return &migration.Tables[i]
}

// forTables reads a flag's name as TABLE.COLUMN, and returns the flag of each table that it so selects.
// Either name may hold a dot, so each dot is tried.
func (d Databases) forTables(flag ColumnFlag, pairs []namedPair) (map[string]ColumnFlag, error) {
	byTable := map[string]ColumnFlag{}
	for i, letter := range flag.Column {
		if letter != '.' {
			continue
		}
		table, own := flag.Column[:i], flag
		own.Column = flag.Column[i+1:]
		own.Rule.RenameTo = strings.TrimPrefix(flag.Rule.RenameTo, table+".")
		selected, err := compare.Select(table, pairs, namedPair.names)
		if err != nil {
			return nil, err
		}
		for _, pair := range selected {
			if pair.source != "" && d.tablesOf(pair).has(own.Column) {
				byTable[pair.source] = own
			}
		}
	}
	for _, pair := range pairs {
		if len(byTable) > 0 && !flag.isGlob() && d.tablesOf(pair).has(flag.Column) {
			return nil, configErrorf("%q is ambiguous: it names a table and its column, and also a column of %q; "+
				"for that one write %q, and set the other in a file", flag.Column, pair.name(),
				pair.name()+"."+flag.Column)
		}
	}
	return byTable, nil
}

func (t tables) applyFlags(settings *compare.TableSettings, own, general []ColumnFlag) {
	all := slices.DeleteFunc(slices.Clone(general), func(flag ColumnFlag) bool {
		return !t.has(flag.Column) || flag.Rule.RenameTo != "" && !t.canRename(flag.Column, flag.Rule.RenameTo)
	})
	all = append(all, own...)
	for _, flag := range own {
		if flag.Key {
			settings.PrimaryKeys = append(settings.PrimaryKeys, renamed(flag.Column, all))
		} else if flag.Only {
			settings.OnlyColumns = append(settings.OnlyColumns, flag.Column)
		}
	}
	settings.Rules = append(rulesOf(own, all), settings.Rules...)
}

// bareWord before a colon and a space is no SQL, so it is meant for a table even if none has that name.
var bareWord = regexp.MustCompile(`^[^\s:'(\[{]+$`)

func applyFilter(migration *compare.Migration, filter FilterFlag, pairs []namedPair) error {
	table, where, hasColon := strings.Cut(filter.Where, ": ")
	selected, err := selectTables(pairs, []string{table})
	namesOneTable := err == nil && !compare.IsGlob(table)
	if !hasColon || !bareWord.MatchString(table) && !namesOneTable {
		filter.AddTo(migration.Config, &migration.Source.Where, &migration.Target.Where)
		return nil
	}
	if filter.Where = strings.TrimSpace(where); filter.Where == "" {
		return configErrorf("the filter of %q is empty", table)
	}
	for _, pair := range pairs {
		if selected[pair.source] {
			settings := settingsOf(migration, pair.source)
			filter.AddTo(migration.Config, &settings.SourceWhere, &settings.TargetWhere)
		}
	}
	return err
}
