package rows

import (
	"fmt"
	"testing"

	"driftline/model/compare"
)

func TestTheSieveKeepsEveryRowThatDiffers(t *testing.T) {
	// Each byte of texts of each length, on both sides of the lengths at which hashing changes its way.
	const bytes = "FROM range(271) lengths(length), range(271) places(place) WHERE place < length AND (length < 42 " +
		"OR length > 252)"
	const texts = "SELECT length * 1000 + place, repeat('a', place) || '%s' || repeat('a', length - place - 1) " + bytes
	const numbers = "SELECT i, CASE WHEN i %% %d > 0 THEN i ELSE %s END FROM range(7000) rows(i)"
	for _, c := range []struct {
		typ, source, target string
		changed             int64
	}{
		{"string", fmt.Sprintf(texts, "a"), fmt.Sprintf(texts, "a"), 0},
		{"string", fmt.Sprintf(texts, "a"), fmt.Sprintf(texts, "b"), 41*42/2 + (253+270)*18/2},
		{"string", "VALUES (1, ''), (2, NULL), (3, chr(0))", "VALUES (1, NULL), (2, NULL), (3, '')", 2},
		{"int64", fmt.Sprintf(numbers, 7, "NULL"), fmt.Sprintf(numbers, 7, "0"), 1000},
		{"int16", fmt.Sprintf(numbers, 7, "NULL"), fmt.Sprintf(numbers, 1, "NULL"), 6000},
		{"decimal(38, 2)", fmt.Sprintf(numbers, 7, "NULL"), fmt.Sprintf(numbers, 14, "NULL"), 500},
	} {
		s := testSite(t)
		s.siftFrom = 0
		s.source.Relation = selected(t, "id int64; v "+c.typ, c.source)
		s.target.Relation = selected(t, "id int64; v "+c.typ, c.target)
		result, err := run(t.Context(), s.sides, s, compare.DefaultSettings("id"))
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Summary(); got.Changed != c.changed || got.Added+got.Removed > 0 {
			t.Errorf("%+v: %d changed, %d added and %d removed", c, got.Changed, got.Added, got.Removed)
		}
	}
}
