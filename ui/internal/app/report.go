package app

import (
	"context"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
)

// ComparisonOf starts the report of a configuration, which is at path or has no file.
func ComparisonOf(path string, config compare.Config) report.Comparison {
	return report.Comparison{
		Path: path, Source: config.Source.String(), Target: config.Target.String(),
		SourceType: config.Source.BlockType(), TargetType: config.Target.BlockType(),
		TopColumns: config.ReportTopColumnsLimit,
		OwnLayout:  config.AnyKeys && config.LooseNames && config.MatchByMeaning, // as diff and our own files have them
	}
}

// ResultOf is [ComparisonOf] a configuration that has run.
func ResultOf(path string, config compare.Config, summary compare.Summary) report.Comparison {
	result := ComparisonOf(path, config)
	result.Summary = &summary
	return result
}

// FirstRows returns the first changed rows of a comparison, and then as many as others of the added and of the removed.
func FirstRows(ctx context.Context, comparison *probe.Comparison, changed, others int) (rows []compare.Row, _ error) {
	for _, kind := range []compare.RowKind{compare.Changed, compare.Added, compare.Removed} {
		limit := others
		if kind == compare.Changed {
			limit = changed
		}
		if limit == 0 {
			continue
		}
		found, _, err := comparison.Rows(ctx, compare.RowFilter{Kind: kind}, 0, int64(limit))
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}
