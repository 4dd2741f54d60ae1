package rowsql

import (
	"fmt"

	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// Pins selects every row in key order: its id, its kind, its pins, and its key's parts as text,
// or with no key a hash of the row.
// The pins are "N:HASH " for each of these compared columns, counted from 0, in which the row differs.
func (s Stored) Pins(dialect *Embedded, compared []int) string {
	pins := []string{"''"}
	for _, n := range compared {
		i := len(s.Plan.Keys) + n
		pins = append(pins, fmt.Sprintf("CASE WHEN %s THEN concat('%d:', %s, ' ') END",
			s.Differs(i), n, s.pin(dialect, i)))
	}
	selected := []string{"rowid", "kind", "concat(" + list(pins) + ")"}
	for i := range s.Plan.Keys {
		selected = append(selected, dialect.Text(s.Key(i)))
	}
	if len(s.Plan.Keys) == 0 {
		selected = append(selected, fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END",
			IsKind(compare.Added), s.rowHash(dialect, compare.Target), s.rowHash(dialect, compare.Source)))
	}
	return fmt.Sprintf("SELECT %s FROM %s", list(selected), s.Where("true"))
}

// rowHash is made as a pin is, of one side's compared values. Saved baselines depend on it never changing.
func (s Stored) rowHash(dialect *Embedded, side compare.Side) string {
	parts := []string{"''"}
	for i := range s.Plan.Compared {
		parts = append(parts, fmt.Sprintf("strlen(%s), ':', %[1]s, ','", dialect.Text(s.Compared(side, i))))
	}
	return fmt.Sprintf("left(sha256(concat(%s)), 32)", list(parts))
}

// pin is the first half of the SHA-256 of a cell's two values as compared, each spelled
// LENGTH:TEXT, or ":" for NULL. Saved baselines depend on it never changing.
func (s Stored) pin(dialect *Embedded, i int) string {
	source := dialect.Text(s.Compared(compare.Source, i))
	target := dialect.Text(s.Compared(compare.Target, i))
	return fmt.Sprintf("left(sha256(concat(strlen(%[1]s), ':', %[1]s, ',', strlen(%[2]s), ':', %[2]s)), 32)",
		source, target)
}

// WholeRow stands for all of a row's columns in [Stored.Accept].
const WholeRow = -1

// Accept marks the nth compared column as matching, or deletes the row for [WholeRow].
// It does so in the rows that cells, a relation of row ids and columns, lists with n.
func (s Stored) Accept(cells embedded.Relation, n int) string {
	listed := fmt.Sprintf("rowid IN (SELECT %s FROM %s WHERE %s = %d)",
		cells.Columns[0].SQL, cells.From, cells.Columns[1].SQL, n)
	if n == WholeRow {
		return fmt.Sprintf("DELETE FROM %s WHERE %s", s.Table, listed)
	}
	return fmt.Sprintf("UPDATE %s SET %s = false WHERE %s", s.Table, s.Differs(len(s.Plan.Keys)+n), listed)
}
