package finder

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheBestMatchComesFirst(t *testing.T) {
	targets := []Target{
		{"recheck all", ""}, {"recheck", "recheck this"}, {"impact", "who reads this source"}, {"quit", ""},
		{"stg_orders", "entry"}, {"orders_v2", "entry"}, {"orders", "entry"}, {"orders", "source"},
		{"Größe", "table"}, {"order_lines", "table"},
	}
	for query, want := range map[string]string{
		"q":           "quit",
		"recheck":     "recheck, recheck all",
		"all recheck": "recheck all",
		"ORDERS":      "orders, orders, orders_v2, stg_orders, order_lines",
		"orders sou":  "orders",
		"ordln":       "order_lines",
		"who reads":   "impact",
		"grö":         "Größe",
		"zz":          "",
	} {
		var names []string
		for _, match := range Find(query, targets) {
			names = append(names, targets[match.Index].Name)
		}
		if got := strings.Join(names, ", "); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestANameFindsItselfAndItsPartsLoseNothing(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAbİıẞß名e\u0301_. ")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		name, query := text.Draw(t, "name"), text.Draw(t, "query")
		if len(Find(name, []Target{{Name: name}})) != 1 {
			t.Error("the name does not find itself")
		}
		joined := ""
		for part := range Parts(query, name) {
			joined += part
		}
		if joined != name {
			t.Errorf("the parts make %q", joined)
		}
	})
}
