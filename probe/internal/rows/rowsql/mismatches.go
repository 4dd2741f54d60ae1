package rowsql

import (
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
)

// Mismatches are the pairs that differ in one column, in the embedded engine.
type Mismatches struct {
	// Source and Target are a pair's values, after the column's steps.
	Source, Target Value
	Count          int64

	dialect *Embedded
	// from selects the two values, and a hash that is the same in every run.
	from string
}

// Mismatches are the count changed rows that differ in column i.
func (s Stored) Mismatches(dialect *Embedded, i int, count int64) Mismatches {
	from := fmt.Sprintf("(SELECT %s AS source, %s AS target, hash(%s) AS lot FROM %s WHERE %s)",
		s.Compared(compare.Source, i).SQL, s.Compared(compare.Target, i).SQL, s.KeyOrder(), s.Table, s.Differs(i))
	return s.mismatches(dialect, i, count, from)
}

func (s Stored) mismatches(dialect *Embedded, i int, count int64, from string) Mismatches {
	return Mismatches{
		Source:  Value{"source", s.Compared(compare.Source, i).Type},
		Target:  Value{"target", s.Compared(compare.Target, i).Type},
		Count:   count,
		dialect: dialect,
		from:    from,
	}
}

// NearPairs pairs the removed and added rows of a comparison with no key that differ in one column only.
// It selects that column's position and the two rows' ids. Hashes choose the pairs, so no verdict may rest on them.
func (s Stored) NearPairs(dialect *Embedded) (string, error) {
	hashes := make([]string, len(s.Plan.Compared))
	for i, column := range s.Plan.Compared {
		forms := Forms{Source: Form{Value: Value{SQL: "0"}}, Target: Form{Value: Value{SQL: "0"}}}
		if column.Match.Method != compare.Never {
			var err error
			forms, err = dialect.Forms(column.Match, s.Compared(compare.Source, i), s.Compared(compare.Target, i))
			if err != nil {
				return "", err
			}
		}
		hashes[i] = fmt.Sprintf("hash(hash(%d, CASE WHEN kind = %d THEN %s ELSE %s END))",
			i, removed, forms.Source.SQL, forms.Target.SQL)
	}
	rows := fmt.Sprintf("SELECT rowid AS id, kind, [%s] AS hashes FROM %s", list(hashes), s.Table)
	cells := fmt.Sprintf("SELECT id, kind, i, own, xor(whole, own) AS others FROM (SELECT id, kind, "+
		"unnest(range(%d)) AS i, unnest(hashes) AS own, list_bit_xor(hashes) AS whole FROM (%s))", len(hashes), rows)
	// Numbering takes a sort, so it is kept for the cells whose other cells are on both sides.
	const onBothSides = "SELECT others FROM cells GROUP BY others HAVING min(kind) <> max(kind)"
	const numberedCells = "SELECT *, row_number() OVER (PARTITION BY i, others, kind ORDER BY id) AS nth " +
		"FROM cells WHERE others IN (" + onBothSides + ")"
	return fmt.Sprintf("WITH cells AS MATERIALIZED (%s) "+
		"SELECT i, min(id) FILTER (kind = %d) AS removed, min(id) FILTER (kind = %d) AS added "+
		"FROM (%s) GROUP BY i, others, nth HAVING min(own) <> max(own)", cells, removed, added, numberedCells), nil
}

// CountNearPairs selects each column's position in a table of [Stored.NearPairs], and how many pairs it has.
func CountNearPairs(table string) string { return "SELECT i, count(*) FROM " + table + " GROUP BY i" }

// NearMismatches are the count pairs in a table of [Stored.NearPairs] that differ in column i.
func (s Stored) NearMismatches(dialect *Embedded, table string, i int, count int64) Mismatches {
	from := fmt.Sprintf("(SELECT s.%s AS source, t.%s AS target, hash(removed) AS lot "+
		"FROM %s JOIN %s s ON s.rowid = removed JOIN %[4]s t ON t.rowid = added WHERE i = %d)",
		s.Compared(compare.Source, i).SQL, s.Compared(compare.Target, i).SQL, table, s.Table, i)
	return s.mismatches(dialect, i, count, from)
}

// spelled selects the pairs that are not two NULLs: both values as text, and whether one is NULL.
// A timestamp is its UTC clock, and a time of day is one in 1970.
func (m Mismatches) spelled() string {
	spell := func(v Value) string {
		if v.Type.Kind == model.Time {
			v.SQL = "make_timestamp_ns(" + v.SQL + ")"
		}
		return fmt.Sprintf("coalesce(%s, '')", cast(v.SQL, textType))
	}
	return fmt.Sprintf("(SELECT %s AS s, %s AS t, source IS NULL OR target IS NULL AS has_null, lot FROM %s "+
		"WHERE source IS NOT NULL OR target IS NOT NULL)", spell(m.Source), spell(m.Target), m.from)
}

// Sample selects about size of the pairs whose values are short and not NULL, as two texts.
func (m Mismatches) Sample(size int64) string {
	const longest = 100
	const short = "SELECT s, t FROM %s WHERE NOT has_null AND greatest(strlen(s), strlen(t)) <= %d"
	if m.Count <= size {
		return fmt.Sprintf(short, m.spelled(), longest)
	}
	// The limit keeps the engine from spelling every pair before it draws the lots.
	m.from = fmt.Sprintf("(FROM %s WHERE lot %% %d = 0 LIMIT %d)", m.from, m.Count/size, m.Count)
	return fmt.Sprintf(short+" ORDER BY lot, s, t LIMIT %d", m.spelled(), longest, 2*size)
}

// Classify groups the pairs by the number that a function gives for their two texts. A pair with a NULL has one of
// two numbers instead, by whether its other value is empty. It selects that number, the count, and the
// targets' least and greatest lengths, in characters and in bytes.
func (m Mismatches) Classify(function string, emptyAgainstNull, otherAgainstNull int) string {
	class := fmt.Sprintf("CASE WHEN NOT has_null THEN %s(s, t) WHEN s = t THEN %d ELSE %d END",
		function, emptyAgainstNull, otherAgainstNull)
	return fmt.Sprintf("SELECT class, count(*), min(characters), max(characters), min(bytes), max(bytes) "+
		"FROM (SELECT %s AS class, length(t) AS characters, strlen(t) AS bytes FROM %s) GROUP BY class",
		class, m.spelled())
}

// CountShifted selects how many pairs of numbers differ by an offset or a factor, give or take some slack.
// It is empty unless a float holds the numbers as their text spells them.
func (m Mismatches) CountShifted(kind compare.ShiftKind, amount, slack float64) string {
	isSpelledSo := func(t model.Type) bool { return t.Kind.IsNumeric() && t.Kind != model.Float32 && !isLong(t) }
	shift := map[compare.ShiftKind]string{compare.Offset: "%s - %s", compare.Factor: "%s / nullif(%s, 0)"}[kind]
	if shift == "" || !isSpelledSo(m.Source.Type) || !isSpelledSo(m.Target.Type) {
		return ""
	}
	shift = fmt.Sprintf(shift, asFloat(m.Target), asFloat(m.Source))
	return Count(fmt.Sprintf("%s WHERE abs(%s - %s) <= %s", m.from, shift, double(amount), double(slack)))
}

// onText is a step that the embedded engine never refuses.
func (m Mismatches) onText(step compare.Step, text string) string {
	step.From = textType
	transform, _ := m.dialect.Step(step, text)
	return transform.SQL
}

func (m Mismatches) trimmed(text string) string {
	return m.onText(compare.Step{Op: compare.OpTrim, Trim: compare.TrimBoth}, text)
}

func (m Mismatches) lowered(text string) string {
	return m.onText(compare.Step{Op: compare.OpLowercase}, text)
}

// CountFolded selects how many pairs of texts are equal once trimmed, once lowercased, and after both.
func (m Mismatches) CountFolded() string {
	equalLowered := func(s, t string) string { return countIf(m.lowered(s) + " = " + m.lowered(t)) }
	return fmt.Sprintf("SELECT %s, %s, %s FROM (SELECT *, %s AS s, %s AS t FROM %s)",
		countIf("s = t"), equalLowered("source", "target"), equalLowered("s", "t"),
		m.trimmed("source"), m.trimmed("target"), m.from)
}

// FacingNull selects the different values of one side that face a NULL and are among some words or numbers.
// Numbers come as floats, and texts are looked up trimmed and in lowercase.
func (m Mismatches) FacingNull(side compare.Side, among []string) string {
	value, other := m.Source, m.Target
	if side == compare.Target {
		value, other = other, value
	}
	lookup := m.lowered(m.trimmed("value"))
	if value.Type.Kind.IsNumeric() {
		value.SQL, lookup = cast(value.SQL, floatType), "value"
	}
	literals := make([]string, len(among))
	for i, text := range among {
		literals[i] = embedded.Literal(text)
	}
	return fmt.Sprintf("FROM (SELECT DISTINCT %s AS value FROM %s WHERE %s IS NULL) WHERE %s IN (%s)",
		value.SQL, m.from, other.SQL, lookup, list(literals))
}

// SourceRecurs selects whether some source text faces a value at least this many times.
func (m Mismatches) SourceRecurs(times int64) string {
	return fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM %s WHERE source IS NOT NULL GROUP BY lower(trim(source)) "+
		"HAVING count(target) >= %d)", m.from, times)
}

// gaps selects each finite gap between two numbers, its ratio to the source, and whether it is near:
// within a share of the larger value.
func (m Mismatches) gaps(share float64) string {
	sizes := fmt.Sprintf("SELECT %s AS gap, abs(CAST(source AS DOUBLE)) AS s, abs(CAST(target AS DOUBLE)) AS t FROM %s",
		m.dialect.Gap(m.Source, m.Target), m.from)
	return fmt.Sprintf("(SELECT gap, gap / nullif(s, 0) AS ratio, gap / greatest(s, t) <= %g AS near "+
		"FROM (%s) WHERE gap > 0 AND isfinite(gap))", share, sizes)
}

// MeasureGaps selects how many gaps there are. Of those within a share of the larger value, it then selects
// how many there are, how many have a ratio, the largest gap and ratio, and how widely gaps and ratios spread.
func (m Mismatches) MeasureGaps(share float64) string {
	// Each series is scaled to at most 1, so that its squares cannot overflow.
	return fmt.Sprintf(`WITH gaps AS %s,
largest AS (SELECT max(gap) AS widest, max(ratio) FILTER (isfinite(ratio)) AS steepest FROM gaps WHERE near)
SELECT (SELECT count(*) FROM gaps), count(*), count(ratio), coalesce(max(gap), 0), coalesce(max(ratio), 0),
  coalesce(stddev_pop(gap / widest) / avg(gap / widest), 0),
  coalesce(stddev_pop(ratio / steepest) / avg(ratio / steepest), 0)
FROM (SELECT gap, CASE WHEN isfinite(ratio) AND ratio > 0 THEN ratio END AS ratio FROM gaps WHERE near), largest`,
		m.gaps(share))
}

// CountOutliers selects how many gaps past a share of the larger value a tolerance would forgive.
func (m Mismatches) CountOutliers(share, tolerance float64, isRelative bool) string {
	measure := "gap"
	if isRelative {
		measure = "ratio"
	}
	return fmt.Sprintf("SELECT count(*) FROM %s WHERE NOT near AND %s <= %s", m.gaps(share), measure, double(tolerance))
}
