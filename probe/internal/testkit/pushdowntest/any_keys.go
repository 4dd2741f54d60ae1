package pushdowntest

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/rowtest"
)

// RunAnyKeys has the server compare rows whose key repeats, holds NULL, is left to be found, or is not there.
func RunAnyKeys(t *testing.T, server Server) {
	t.Helper()
	source, _ := server.create(t, "any_source", tableOf("1 a 1", "1 b 2", "2 a 3", "- a 4", "- b 5", "3 - 6"))
	target, _ := server.create(t, "any_target", tableOf("1 a 1", "1 c 2", "2 a 3", "2 a 7", "- a 4", "- c 5", "3 - 6"))
	keyless := compare.DiffSettings()
	keyless.InferKeys = false
	for _, c := range []struct {
		settings    compare.Settings
		where, want string
	}{
		{compare.DiffSettings("id"), "", "[id] +2 -1 ~1"},
		{keyless, "", "[] +3 -2 ~0"},
		{compare.DiffSettings(), "n < 5", "[n] +0 -0 ~1"},
	} {
		config := compare.Config{Source: source, Target: target, Settings: c.settings}
		config.Source.Where, config.Target.Where = c.where, c.where
		config.PushdownSampleRows = 1
		comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		if err != nil {
			t.Errorf("want %s: %v", c.want, err)
			continue
		}
		s := comparison.Summary()
		got := strings.ToLower(fmt.Sprintf("%s +%d -%d ~%d", s.Keys, s.Added, s.Removed, s.Changed))
		if got != c.want || !s.Pushdown || len(s.Examples) != 1 {
			t.Errorf("got %s with %d examples, want %s with one", got, len(s.Examples), c.want)
		}
		_ = comparison.Close()
	}
}

// tableOf takes each row as its id, label and n, with "-" for NULL.
func tableOf(rows ...string) rowtest.Table {
	integer, text := model.Type{Kind: model.Int64}, model.Type{Kind: model.String}
	table := rowtest.Table{
		Schema: model.Schema{{Name: "id", Type: integer}, {Name: "label", Type: text}, {Name: "n", Type: integer}},
	}
	for _, row := range rows {
		values := make([]*string, len(table.Schema))
		for i, field := range strings.Fields(row) {
			if field != "-" {
				values[i] = &field
			}
		}
		table.Rows = append(table.Rows, values)
	}
	return table
}
