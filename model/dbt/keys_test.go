package dbt

import (
	"fmt"
	"testing"
)

func TestCandidateKeys(t *testing.T) {
	test := func(name string, columns ...string) *Node {
		return &Node{Test: &GenericTest{Name: name, Columns: columns}}
	}
	for want, n := range map[string]Node{
		// Two columns that are each unique are two keys, and the one with no NULL is first.
		"[[id] [email]]": {Children: []*Node{test("unique", "email"), test("unique", "id"), test("not_null", "id")}},
		"[[day shop]]": {
			Children:  []*Node{test("unique_combination_of_columns", "day", "shop"), test("not_null", "day")},
			UniqueKey: []string{"SHOP, day"},
		},
		"[[a b] [c]]":    {Constraints: []Constraint{{"unique", []string{"c"}}, {"primary_key", []string{"a", "b"}}}},
		"[[Order line]]": {Children: []*Node{test("unique", `("Order" || '-' || line)`)}},
		"[[dbt_scd_id]]": {Kind: Snapshot, UniqueKey: []string{"id"}},
		"[]": {Children: []*Node{
			{Test: &GenericTest{Name: "unique", Columns: []string{"id"}, Where: "is_current"}},
			{Test: &GenericTest{Name: "unique", Columns: []string{"id"}, Attached: "another"}},
			{Kind: Model},
		}},
	} {
		if got := fmt.Sprint(n.CandidateKeys()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
