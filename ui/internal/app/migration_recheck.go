package app

import (
	"slices"

	"driftline/model/compare"
	"driftline/model/report"
)

// Recheck narrows a plan to the tables that did not pass in an earlier report, which was read from path.
// With byKeys it also narrows each table, where it can.
func (p MigrationPlan) Recheck(path string, earlier report.Report, byKeys bool) (MigrationPlan, error) {
	before, err := p.findIn(path, earlier)
	if err != nil {
		return p, err
	}
	again := map[string]report.Comparison{}
	for _, name := range slices.Concat(before.SourceOnly, before.TargetOnly, before.LostViews) {
		again[name] = report.Comparison{}
	}
	for _, table := range before.Tables {
		if table.State() != report.Equal || p.Scope.Strict && table.Summary.LostStructure() {
			again[table.Path] = table
		}
	}
	narrowed := MigrationPlan{Scope: p.Scope, leftOut: slices.Clone(p.leftOut), databases: p.databases, settings: p.settings}
	narrowed.Scope.RecheckOf = path
	for _, pair := range p.Pairs {
		if table, differed := again[pair.Name]; differed {
			if byKeys {
				narrowToKeys(&pair.Config, table)
			}
			narrowed.Pairs = append(narrowed.Pairs, pair)
		} else {
			narrowed.Scope.NotRechecked = append(narrowed.Scope.NotRechecked, pair.Name)
			narrowed.leftOut = append(narrowed.leftOut, pair.Config)
		}
	}
	return narrowed, nil
}

// narrowToKeys has a comparison read only the keys that differed before, if the report holds them all.
func narrowToKeys(config *compare.Config, before report.Comparison) {
	summary := before.Summary
	if summary == nil || len(before.Rows) == 0 || int64(len(before.Rows)) != summary.TotalMismatches() ||
		config.Threshold > 0 || !pairsAsIn(*summary, config.Settings) { // a threshold is a share of every row
		return
	}
	config.PrimaryKeys = summary.Keys
	for _, row := range before.Rows {
		config.OnlyKeys = append(config.OnlyKeys, row.Key)
	}
}

// pairsAsIn reports whether the keys of an earlier run name the same rows under these settings.
// A rule may respell a key, and would then hide its row.
func pairsAsIn(before compare.Summary, settings compare.Settings) bool {
	sameKey := slices.Equal(settings.PrimaryKeys, before.Keys) || len(settings.PrimaryKeys) == 0 && settings.InferKeys
	mayRespell := func(rule compare.Rule) bool {
		return !rule.Ignore && (rule.Pattern != "" || slices.ContainsFunc(before.Keys, func(key string) bool {
			named, _ := compare.Select(key, append(slices.Clip(rule.ColumnNames), rule.RenameTo), asNames)
			return len(named) > 0
		}))
	}
	return len(before.Keys) > 0 && sameKey && !slices.ContainsFunc(settings.Rules, mayRespell) &&
		len(settings.DefaultNullValues) == 0 && settings.DefaultWhitespaceMode == compare.TrimNone
}

// findIn returns the report's migration of the same two databases. What passed between two others proves nothing.
func (p MigrationPlan) findIn(path string, earlier report.Report) (report.Migration, error) {
	for _, migration := range earlier.Migrations {
		if p.hasSidesOf(migration) {
			return migration, nil
		}
	}
	if len(earlier.Migrations) == 0 {
		return report.Migration{}, configErrorf("%s is not the report of a whole migration; "+
			"--json prints one when both sides end in #*", path)
	}
	return report.Migration{}, configErrorf("%s is the report of other databases than %s and %s; "+
		"name them as it does, or leave out --recheck", path, p.Scope.Source, p.Scope.Target)
}

func (p MigrationPlan) hasSidesOf(migration report.Migration) bool {
	if migration.Source != "" {
		return migration.Source == p.Scope.Source && migration.Target == p.Scope.Target
	}
	// The first release names only the sides of each table.
	return slices.ContainsFunc(migration.Tables, func(table report.Comparison) bool {
		return slices.ContainsFunc(p.Pairs, func(pair TablePair) bool {
			return table.Source == pair.Config.Source.String() && table.Target == pair.Config.Target.String()
		})
	})
}
