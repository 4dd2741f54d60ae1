package digest

import (
	"context"
	"fmt"
	"strings"
)

// CountDistinct counts a side's rows, and then the different values that are not NULL in each of
// some compared columns. A limit above 0 looks at only that many rows.
func (q *Query) CountDistinct(ctx context.Context, snapshot Snapshot, compared []int, limit int64) ([]int64, error) {
	values, selected := []string{"1 AS one"}, []string{"count(*)"}
	for _, n := range compared {
		values = append(values, fmt.Sprintf("%s AS v%d", q.compared[n], n))
		selected = append(selected, q.table.countDistinct(fmt.Sprint("v", n)))
	}
	rows := fmt.Sprintf("SELECT %s FROM %s", strings.Join(values, ", "), q.table.From)
	if limit > 0 {
		rows += fmt.Sprint(" LIMIT ", limit)
	}
	counts := make([]int64, len(selected))
	numbers := numberReader{engine: q.table.Engine}
	statement := fmt.Sprintf("SELECT %s FROM (%s) x", q.table.answer(selected...), rows)
	err := snapshot.Each(ctx, statement, func(row []string) {
		for i, text := range row {
			counts[i] = numbers.below(text, 1<<62)
		}
	})
	return counts, q.failure(err, numbers)
}
