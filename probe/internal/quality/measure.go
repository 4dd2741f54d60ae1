package quality

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"time"

	"driftline/model"
	"driftline/model/odcs"
	"driftline/probe/internal/driver"
)

// mostAggregates keeps one statement inside every engine's limit on columns.
const mostAggregates = 1000

// Measure measures each rule that is to run, and returns the measures by table and rule.
func (s *Session) Measure(ctx context.Context, rows bool) [][]odcs.Measure {
	measures := make([][]odcs.Measure, len(s.tables))
	for at, table := range s.tables {
		measures[at] = make([]odcs.Measure, len(table.Rules))
		s.measureTable(ctx, at, measures[at], rows)
	}
	// These come last, because the first of them seals the engine.
	for at, table := range s.tables {
		for i, rule := range table.Rules {
			if rule.Metric == odcs.Query && table.Runs(rule, rows) {
				measure, err := s.query(ctx, at, rule)
				measures[at][i] = s.orFault(at, measure, err)
			}
		}
	}
	for at, opened := range s.relations {
		if opened.err == nil {
			measures[at][0].Losses = opened.losses
		}
	}
	return measures
}

func (s *Session) orFault(at int, measure odcs.Measure, err error) odcs.Measure {
	if err != nil {
		return odcs.Measure{Fault: driver.FaultOf(err, s.tables[at].Source)}
	}
	return measure
}

// An aggregate is one rule's part in a table's scan.
type aggregate struct {
	sql string
	// finish makes the measure of what the scan gave.
	finish func(sql.NullString) (odcs.Measure, error)
	into   *odcs.Measure
}

func (s *Session) measureTable(ctx context.Context, at int, measures []odcs.Measure, rows bool) {
	var scan []aggregate
	for i, rule := range s.tables[at].Rules {
		if rule.Metric == odcs.Query || !s.tables[at].Runs(rule, rows) {
			continue
		}
		part, err := s.aggregateOf(ctx, at, rule)
		if part.into = &measures[i]; err != nil {
			measures[i] = s.orFault(at, odcs.Measure{}, err)
			continue
		}
		scan = append(scan, part)
	}
	for parts := range slices.Chunk(scan, mostAggregates) {
		s.scan(ctx, at, parts)
	}
}

// scan runs aggregates in one statement. If that fails, it runs each half, so that one rule spoils only itself.
func (s *Session) scan(ctx context.Context, at int, parts []aggregate) {
	var distinct []string
	for _, part := range parts {
		if !slices.Contains(distinct, part.sql) {
			distinct = append(distinct, part.sql)
		}
	}
	selected := key(distinct).each("%[1]s AS m%[2]d", ", ")
	row, err := s.oneRow(ctx, at, "SELECT "+selected+" FROM "+s.relations[at].from, len(distinct))
	if err != nil && ctx.Err() == nil {
		if unreadable := s.whyUnreadable(ctx, at); unreadable != nil {
			err = unreadable
		} else if len(distinct) > 1 {
			s.scan(ctx, at, parts[:len(parts)/2])
			s.scan(ctx, at, parts[len(parts)/2:])
			return
		}
	}
	for _, part := range parts {
		measure, failure := odcs.Measure{}, err
		if err == nil {
			measure, failure = part.finish(row[slices.Index(distinct, part.sql)])
		}
		*part.into = s.orFault(at, measure, failure)
	}
}

// whyUnreadable tells a lost connection, or a lack of rights, from the fault of one rule.
func (s *Session) whyUnreadable(ctx context.Context, at int) error {
	_, err := s.oneRow(ctx, at, "SELECT count(*) AS n FROM "+s.relations[at].from+" WHERE "+never, 1)
	if err != nil {
		return refusal("%s", err.Error()) // no row has been read
	}
	return nil
}

func (s *Session) oneRow(ctx context.Context, at int, statement string, columns int) ([]sql.NullString, error) {
	got, err := s.run(ctx, at, statement, columns)
	if err != nil {
		return nil, err
	}
	if len(got.rows) != 1 || len(got.rows[0]) != columns {
		return nil, refusal("the server sent %d rows of counts, not 1", len(got.rows))
	}
	return got.rows[0], nil
}

func counted(text sql.NullString) (odcs.Measure, error) {
	number, ok := parseNumber(text.String)
	if !ok {
		return odcs.Measure{}, errors.New("the server sent a count that is not a number")
	}
	return odcs.Measure{Number: number}, nil
}

// count counts the rows of what may follow FROM.
func (s *Session) count(ctx context.Context, at int, from string) (odcs.Measure, error) {
	row, err := s.oneRow(ctx, at, "SELECT count(*) AS n FROM "+from, 1)
	if err != nil {
		return odcs.Measure{}, err
	}
	return counted(row[0])
}

func (s *Session) aggregateOf(ctx context.Context, at int, rule odcs.Rule) (aggregate, error) {
	r, err := s.relation(ctx, at)
	switch {
	case err != nil:
		return aggregate{}, err
	case rule.Metric == odcs.RowCount:
		return aggregate{sql: "count(*)", finish: counted}, nil
	case rule.Metric == odcs.Age:
		return r.age(rule)
	case rule.Metric == odcs.Duplicates && !isInList(rule):
		return s.duplicates(ctx, at, rule)
	}
	condition, err := s.breaks(ctx, at, rule)
	if rule.Metric == odcs.Orphans { // a join, which engines plan well only in a WHERE
		return aggregate{sql: "count(*)", finish: func(sql.NullString) (odcs.Measure, error) {
			return s.count(ctx, at, r.from+" WHERE "+condition)
		}}, err
	}
	return aggregate{sql: "count(CASE WHEN " + condition + " THEN 1 END)", finish: counted}, err
}

// duplicates has the shared scan find whether any value repeats. Only if one does are they grouped and counted.
func (s *Session) duplicates(ctx context.Context, at int, rule odcs.Rule) (aggregate, error) {
	r := s.relations[at]
	k, err := r.key(rule.Columns)
	if err != nil {
		return aggregate{}, err
	}
	surplus := "count(*)"
	switch whole := "count(CASE WHEN " + k.isWhole() + " THEN 1 END) - "; {
	case len(k) == 1:
		surplus = whole + "count(DISTINCT " + k[0] + ")"
	case r.countDistinct != "":
		surplus = whole + fmt.Sprintf(r.countDistinct, k.list(), k.isWhole())
	}
	return aggregate{sql: surplus, finish: func(text sql.NullString) (odcs.Measure, error) {
		if measure, err := counted(text); err != nil || measure.Number.Sign() == 0 {
			return measure, err
		}
		values, err := s.count(ctx, at, "("+r.repeated(k)+") AS repeated")
		if err != nil || !rule.Percent {
			return values, err
		}
		// A share is of rows, or else one value in every row would be the smallest share of all.
		rows, err := s.count(ctx, at, r.from+" WHERE "+r.isIn(k, r.repeated(k)))
		if err == nil {
			rows.Number.Sub(rows.Number, values.Number) // the first row with a value repeats none
		}
		return rows, err
	}}, nil
}

// breaks is true of the rows that count against a rule.
func (s *Session) breaks(ctx context.Context, at int, rule odcs.Rule) (string, error) {
	r := s.relations[at]
	if rule.Metric != odcs.Orphans && (rule.Metric != odcs.Duplicates || isInList(rule)) {
		return r.breaks(rule)
	}
	k, err := r.key(rule.Columns)
	if err != nil || rule.Metric == odcs.Duplicates {
		return r.isIn(k, r.repeated(k)), err
	}
	parent, err := s.relation(ctx, rule.Parent)
	if err != nil {
		return "", err
	}
	parentKey, err := parent.key(rule.ParentColumns)
	return k.isWhole() + " AND NOT " + r.isIn(k, parent.all(parentKey)), err
}

// age measures from the latest instant in a column to now. A date stands for the start of its day.
func (r *relation) age(rule odcs.Rule) (aggregate, error) {
	values, err := r.values(rule.Columns)
	if err != nil {
		return aggregate{}, err
	}
	v, zone := r.parsed(values[0], "timestamp", rule.Zone), rule.Zone
	if v.Kind != model.Timestamp && v.Kind != model.Date && v.Kind != model.Null {
		return aggregate{}, v.refuse("age")
	}
	if v.Zone != "" {
		zone = time.UTC // on whose clock the engine holds it
	}
	finish := func(latest sql.NullString) (odcs.Measure, error) {
		instant, ok := parseInstant(latest.String, zone)
		switch {
		case !latest.Valid:
			return odcs.Measure{Absent: "no row has a time"}, nil
		case !ok:
			return odcs.Measure{}, refusal("the latest time is infinite, or no date from the years 1 to 9999")
		}
		return odcs.Measure{Number: big.NewRat(time.Now().Unix()-instant.Unix(), 1)}, nil
	}
	return aggregate{sql: fmt.Sprintf(cmp.Or(r.latest, "max(%s)"), v.sql), finish: finish}, nil
}
