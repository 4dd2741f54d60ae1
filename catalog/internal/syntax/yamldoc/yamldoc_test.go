package yamldoc

import (
	"fmt"
	"strings"
	"testing"
)

func TestLimitsHoldAtTheirEdge(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "<nil>",
		"[[[1]]]":                        "<nil>",
		"[[[[1]]]]":                      "line 1: values are nested more than 4 deep",
		"- &a [[1]]\n- [*a]":             "line 1: values are nested more than 4 deep",
		"[&a 1, *a, *a, *a, *a, *a]":     "<nil>",
		"[&a 1, *a, *a, *a, *a, *a, *a]": "line 1: its aliases expand to more than 5 values",
		"[&a " + strings.Repeat("x", 5*bytesPerValue) + ", *a]": "line 1: its aliases expand to more than 5 values",
	} {
		if _, err := Parse([]byte(text), Limits{Depth: 4, Aliased: 5}); fmt.Sprint(err) != want {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
}

func TestARepeatedKeyIsFoundAtAnyDepth(t *testing.T) {
	for text, want := range map[string]string{
		"a: {k: 1}\nb: {k: 1}":                       "<nil>",
		"a: &a {k: 1}\nb: {<<: *a, <<: *a, k: 2}":    "<nil>",
		"a:\n  - hunter2: 1\n    'hunter2': 2\nb: 1": "line 3: this key is given twice, first on line 2; keep one",
	} {
		document, err := Parse([]byte(text), Limits{Depth: 10, Aliased: 10})
		if err == nil {
			err = RefuseRepeatedKeys(document)
		}
		if fmt.Sprint(err) != want {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
