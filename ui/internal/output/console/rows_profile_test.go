package console

import (
	"testing"

	"driftline/model/compare"
)

func TestProfileLines(t *testing.T) {
	type figures = compare.Figures
	for _, c := range []struct {
		before, after figures
		want          ProfileLine
	}{
		{
			figures{Total: "-123456.50", Min: "-100.00", Max: "1000"}, figures{Total: "-246913", Min: "-100", Max: "1000.0"},
			ProfileLine{Total: "-123,456.5 → -246,913 (-100%)", Nulls: "0%", Range: "-100 to 1,000"},
		},
		{ // The order of a sum of floats is no change, and one NULL in a million is.
			figures{Total: "0.30000000000000004", IsFloat: true}, figures{Total: "0.3", IsFloat: true, Nulls: 1},
			ProfileLine{Total: "0.3", Nulls: "0% → 0.0001%"},
		},
		{
			figures{Total: "9007199254740993", Nulls: 999_999}, figures{Nulls: 1_000_000},
			ProfileLine{Total: "9,007,199,254,740,993 → none (-100%)", Nulls: ">99.9% → 100%"},
		},
		{
			figures{Total: "0", Min: "2024-01-02", Max: "2024-02-01"}, figures{Total: "nan", Distinct: 1200},
			ProfileLine{Total: "0 → nan", Nulls: "0%", Range: "2024-01-02 to 2024-02-01 → 1,200 distinct"},
		},
	} {
		summary := compare.Summary{
			SourceRows: 1_000_000, TargetRows: 1_000_000,
			Profiles: []compare.ColumnProfile{{Source: &c.before, Target: &c.after}},
		}
		if got := ProfileLines(summary)[0]; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
