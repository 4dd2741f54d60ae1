package rows

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/testkit/rowtest"
)

// loadTable loads a table's texts, and casts each column to its type.
func loadTable(ctx context.Context, engine *embedded.Engine, table rowtest.Table) (embedded.Relation, error) {
	texts := make(model.Schema, len(table.Schema))
	relation, err := engine.Load(ctx, texts, func(yield func([]driver.Value, error) bool) {
		for _, row := range table.Rows {
			values := make([]driver.Value, len(row))
			for i, text := range row {
				if text != nil {
					values[i] = *text
				}
			}
			if !yield(values, nil) {
				return
			}
		}
	}, func(int64) {})
	for i := range relation.Columns {
		column := &relation.Columns[i]
		column.Column = table.Schema[i]
		column.SQL = fmt.Sprintf("CAST(%s AS %s)", column.SQL, embedded.StorageType(column.Type))
	}
	return relation, err
}

// runCase compares a case in an engine that is open already, with a sieve or without.
func runCase(t *testing.T, s *local, c rowtest.Case, sifted bool) (*Comparison, error) {
	t.Helper()
	var sourceErr, targetErr error
	s.source.Relation, sourceErr = loadTable(t.Context(), s.Engine, c.Source)
	s.target.Relation, targetErr = loadTable(t.Context(), s.Engine, c.Target)
	if err := errors.Join(sourceErr, targetErr); err != nil {
		t.Fatal(err)
	}
	s.siftFrom = worthSifting
	if sifted {
		s.siftFrom = 0
	}
	return run(t.Context(), s.sides, s, c.Settings)
}

func testSite(t *testing.T) *local {
	t.Helper()
	s, err := openSides(t.Context(), compare.Config{}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.close() })
	return newLocal(s)
}

// disagreementOn says how the engine, with a sieve or without, departs from the reference.
func disagreementOn(t *testing.T, s *local, c rowtest.Case, plan compare.Plan) string {
	want := rowtest.Reference(c, plan)
	var summaries [2]compare.Summary
	for i, sifted := range []bool{false, true} {
		comparison, err := runCase(t, s, c, sifted)
		fault, isFault := errors.AsType[*compare.DataIntegrityError](err)
		if err == nil {
			summaries[i] = comparison.Summary()
		} else if !isFault {
			return fmt.Sprintf("sifted %t: %v", sifted, err)
		}
		got := rowtest.ResultOf(summaries[i], fault)
		if c.Settings.AnyKeys {
			got = got.WithoutLossy()
		}
		if !reflect.DeepEqual(got, want) {
			return fmt.Sprintf("sifted %t: got %+v, want %+v", sifted, got, want)
		}
	}
	if !c.Settings.AnyKeys && !reflect.DeepEqual(summaries[0].Warnings, summaries[1].Warnings) ||
		!reflect.DeepEqual(summaries[0].Columns, summaries[1].Columns) {
		return fmt.Sprintf("the sieve changed %+v to %+v", summaries[0], summaries[1])
	}
	return ""
}

func TestTheEngineAgreesWithARowByRowReference(t *testing.T) {
	s := testSite(t)
	var finished uint64
	for seed := range rowtest.Seeds(60) {
		c := rowtest.Draw(seed, func(model.Type) bool { return true })
		if seed%3 == 2 {
			c = c.WithAnyKeys(seed)
		}
		plan, err := compare.Resolve(c.Settings, compare.Input{Schema: c.Source.Schema},
			compare.Input{Schema: c.Target.Schema})
		if err != nil {
			continue
		}
		disagreement := func(c rowtest.Case) string { return disagreementOn(t, s, c, plan) }
		if disagreement(c) != "" {
			c = rowtest.Shrink(c, func(c rowtest.Case) bool { return disagreement(c) != "" })
			t.Errorf("seed %d: %s\n%s", seed, disagreement(c), c)
		}
		if rowtest.Reference(c, plan).Fault == "" {
			finished++
		}
	}
	if finished < rowtest.Seeds(60)/2 {
		t.Errorf("only %d cases came to a verdict", finished)
	}
}
