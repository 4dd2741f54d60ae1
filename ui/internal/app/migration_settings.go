package app

import (
	"slices"

	"driftline/model"
	"driftline/model/compare"
)

// tableConfig gives one pair of tables the migration's settings, with its own exceptions.
func tableConfig(migration compare.Migration, own compare.TableSettings, source, target model.Table) compare.Config {
	config := migration.Config
	config.Source.Table, config.Target.Table = source.Name, target.Name
	config.Source.Where = BothFilters(config.Source.Where, own.SourceWhere)
	config.Target.Where = BothFilters(config.Target.Where, own.TargetWhere)
	config.Rules = slices.Concat(own.Rules, migration.Rules)
	if own.Threshold != nil {
		config.Threshold = *own.Threshold
	}
	switch {
	case own.NoKey:
		config.PrimaryKeys, config.InferKeys = nil, false
	case len(own.PrimaryKeys) > 0:
		config.PrimaryKeys = own.PrimaryKeys
	default:
		config.PrimaryKeys = keyOfPair(source, target, migration.PrimaryKeys)
	}
	return config
}

// BothFilters returns the filter that keeps the rows which both keep. Either may be empty.
func BothFilters(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return "(" + a + ") AND (" + b + ")"
}

// keyOfPair prefers a declared key whose columns both tables have.
func keyOfPair(source, target model.Table, fallback []string) []string {
	isAbsent := func(column string) bool { return source.Schema.Index(column) < 0 || target.Schema.Index(column) < 0 }
	for _, key := range [][]string{source.PrimaryKey, target.PrimaryKey, fallback} {
		if len(key) > 0 && !slices.ContainsFunc(key, isAbsent) {
			return key
		}
	}
	return nil
}
