package mcpserver

import (
	"encoding/json"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/output/console"
)

// The tools in this file return values from the data.

type rowsArgs struct {
	pairArgs
	Kind  compare.RowKind `json:"kind" jsonschema:"Added rows are only in the target, and removed rows only in the source."`
	Limit int             `json:"limit,omitempty" jsonschema:"How many rows to return. The server's --max-rows caps it."`
}

type rowsAnswer struct {
	Kind      compare.RowKind   `json:"kind"`
	Total     int64             `json:"total"`
	Rows      []json.RawMessage `json:"rows" jsonschema:"A changed row has its keys, and COLUMN_source, COLUMN_target and COLUMN_is_match."`
	Truncated bool              `json:"truncated"`
	KeysOnly  bool              `json:"keys_only" jsonschema:"Set under pushdown, which leaves the values in the database."`
}

func (c *call) readDiscrepancies(args rowsArgs) (any, error) {
	config, err := c.comparable(args.pairArgs)
	if err != nil {
		return nil, err
	}
	comparison, err := c.app.CompareRows(c.ctx, config, c.compareOptions())
	if err != nil {
		return nil, err
	}
	defer comparison.Close()
	s, limit := comparison.Summary(), int64(min(args.Limit, c.MaxRows))
	total := map[compare.RowKind]int64{
		compare.Added:   s.Added,
		compare.Removed: s.Removed,
		compare.Changed: s.Changed,
	}[args.Kind]
	var rows []compare.Row
	if s.Pushdown {
		rows, err = comparison.FirstKeys(c.ctx, args.Kind, limit)
	} else {
		rows, _, err = comparison.Rows(c.ctx, compare.RowFilter{Kind: args.Kind}, 0, limit)
	}
	answer := rowsAnswer{args.Kind, total, []json.RawMessage{}, int64(len(rows)) < total, s.Pushdown}
	for _, row := range rows {
		answer.Rows = append(answer.Rows, rowObject(comparison.Plan(), row))
	}
	return answer, err
}

// fitting keeps the leading items whose values number no more than most. An item is never cut.
func fitting[T any](items []T, most int, values func(T) int) []T {
	for i, item := range items {
		most -= values(item)
		if most < 0 {
			return items[:i]
		}
	}
	return items
}

type valueMapsArgs struct {
	pairArgs
	MinConfidence  float64 `json:"min_confidence,omitempty" jsonschema:"The share of a source value's rows that must have one target value."`
	MinSupport     int64   `json:"min_support,omitempty" jsonschema:"How many rows must."`
	SampleFraction float64 `json:"sample_fraction,omitempty" jsonschema:"The share of the rows to count."`
}

type valueMapsAnswer struct {
	Proposals []console.ValueMapJSON `json:"proposals"`
	Total     int                    `json:"total"`
	Truncated bool                   `json:"truncated"`
}

func (c *call) proposeValueMaps(args valueMapsArgs) (any, error) {
	config, err := c.comparable(args.pairArgs)
	if err != nil {
		return nil, err
	}
	proposals, err := c.app.ProposeValueMaps(c.ctx, config, c.compareOptions(),
		probe.CrosswalkOptions{
			MinConfidence:  args.MinConfidence,
			MinSupport:     args.MinSupport,
			SampleFraction: args.SampleFraction,
		})
	kept := fitting(console.ValueMapsDocument(proposals),
		c.MaxRows, func(p console.ValueMapJSON) int { return len(p.Entries) })
	return valueMapsAnswer{kept, len(proposals), len(kept) < len(proposals)}, err
}

type suggestArgs struct {
	pairArgs
	MaxShare float64 `json:"max_share,omitempty" jsonschema:"Size a tolerance only for gaps within this share of the larger value."`
}

type suggestionsAnswer struct {
	Suggestions []console.SuggestionJSON `json:"suggestions"`
	Total       int                      `json:"total"`
	Truncated   bool                     `json:"truncated"`
}

func (c *call) suggestRules(args suggestArgs) (any, error) {
	config, err := c.comparable(args.pairArgs)
	if err != nil {
		return nil, err
	}
	explanation, err := c.app.SuggestRules(c.ctx, config, c.compareOptions(),
		probe.SuggestOptions{MaxShare: args.MaxShare})
	all := explanation.Suggestions
	explanation.Suggestions = fitting(all, c.MaxRows, func(s compare.Suggestion) int {
		return len(s.Examples) + len(s.Change.ValueMap)
	})
	return suggestionsAnswer{
		console.SuggestionsDocument(explanation), len(all), len(explanation.Suggestions) < len(all),
	}, err
}
