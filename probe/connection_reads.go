package probe

import (
	"context"
	"errors"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows"
)

// These are the steps of a connection's test that read from the source. Most return what they found.

func (t *connectionTest) listFolder(ctx context.Context) (string, error) {
	from, err := openFileStore(ctx, t.source.Connection)
	if err != nil {
		return "", err
	}
	entries, err := from.list(ctx, t.source.Paths[0])
	return count(len(entries), "file"), err
}

func (t *connectionTest) tables(ctx context.Context) ([]model.Table, error) {
	tables, err := withDeadline(driver.NamesOnly(ctx), t.timeout, func(ctx context.Context) ([]model.Table, error) {
		return driver.TablesIn(ctx, t.conn.(driver.Lister), t.inSchema)
	})
	return slices.DeleteFunc(tables, func(table model.Table) bool { return !table.IsUnder(t.inSchema) }), err
}

func (t *connectionTest) describeTable(ctx context.Context) (string, error) {
	answer := t.conn.Schemas(ctx, []model.Request{{Source: t.source}})[0]
	return t.source.Name() + " has " + count(len(answer.Schema), "column"), answer.Err
}

// describeFiles takes a text file's columns from a sample, where a check would read all of it.
func (t *connectionTest) describeFiles(ctx context.Context) (string, error) {
	columns, _, err := t.attach(ctx, driver.AttachRequest{Source: t.source, SchemaOnly: true})
	return count(columns, "column"), err
}

func (t *connectionTest) readRow(ctx context.Context) (string, error) {
	req := driver.AttachRequest{Source: t.source, Peek: 1}
	isBilledInFull := t.source.Connection.Engine == model.BigQuery // whatever the LIMIT is
	switch {
	case isBilledInFull:
		req.Source.Where = "FALSE"
		if t.source.Query != "" {
			req.Source.Query, req.Source.Where = driver.Filtered(req.Source), ""
		}
	case t.source.Query != "":
		req.Source.Query, req.Peek = "SELECT * FROM "+driver.Subquery(t.source.Query)+" AS q"+req.Limit(), 0
	}
	_, hasRow, err := t.attach(ctx, req)
	switch {
	case isBilledInFull:
		return "a query ran; it asked for no row, since BigQuery would bill the whole table for one", err
	case !hasRow:
		return "it may be read, and has no row", err
	}
	return "", err
}

// attach loads a source into an engine of its own, as a comparison would.
func (t *connectionTest) attach(ctx context.Context, req driver.AttachRequest) (columns int, hasRow bool, _ error) {
	engine, err := embedded.Open(ctx, embedded.Options{})
	if err != nil {
		return 0, false, err
	}
	defer engine.Close()
	req.Progress = func(int64) {}
	relation, err := t.conn.(driver.RowSource).Attach(ctx, engine, req)
	if err == nil && !req.SchemaOnly && len(relation.Columns) > 0 {
		var first any
		err = engine.Each(ctx, "SELECT CAST("+relation.Columns[0].SQL+" AS VARCHAR) FROM "+relation.From+" LIMIT 1",
			[]any{&first}, func() { hasRow = true })
	}
	return len(relation.Columns), hasRow, err
}

// tryKnownRows only warns of a wrong answer, since a comparison would then read every row, and still be right.
func (t *connectionTest) tryKnownRows(ctx context.Context) {
	if t.source.Query != "" {
		t.skip(stepKnownRows, "a query's rows are always read")
		return
	}
	const timeouts = 4 // for a trial takes several statements
	_, canPushDown := t.conn.(driver.Pushdown)
	_, canDigest := t.conn.(driver.Digester)
	var passed, doubts []string
	for _, trial := range []struct {
		name    string
		applies bool
		run     func(context.Context, model.Source, rows.Options) error
	}{{"pushdown", canPushDown, rows.TryPushdown}, {"digests", canDigest, rows.TryDigests}} {
		if !trial.applies {
			continue
		}
		_, err := withDeadline(ctx, timeouts*t.timeout, func(ctx context.Context) (struct{}, error) {
			return struct{}{}, trial.run(ctx, t.source, t.rowOptions(CompareOptions{}))
		})
		if _, isFault := errors.AsType[*compare.ConnectorError](err); isFault {
			t.note(stepKnownRows, "", err)
			return
		} else if err != nil {
			doubts = append(doubts, "no "+trial.name+" for this table: "+err.Error())
		} else {
			passed = append(passed, trial.name)
		}
	}
	if len(doubts) > 0 {
		detail := t.source.Redact(strings.Join(doubts, "; "))
		t.steps = append(t.steps, Step{Name: stepKnownRows, Outcome: StepWarned, Detail: detail})
		return
	}
	t.note(stepKnownRows, strings.Join(passed, " and ")+" gave the right answers for this table's types", nil)
}
