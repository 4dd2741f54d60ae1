package sqlite

import (
	"context"
	sqldriver "database/sql/driver"
	"fmt"
	"slices"

	"github.com/mattn/go-sqlite3"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// sampleRows is how many rows suggest the columns' types before loading starts.
const sampleRows = 1000

// Attach loads a source. SQLite lets any column hold any value, so each takes
// the first of its possible forms that fits them all. Should a row after the
// sample change a form, the rows are read again.
func (c *conn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	path, err := c.fileOf(req.Source)
	if err != nil {
		return embedded.Relation{}, err
	}
	l := &loader{engine: engine, req: req}
	err = c.read(ctx, path, func(s *snapshot) error {
		query, err := s.selectOf(req.Source)
		l.forms = nil
		for again := true; again && err == nil; again = l.misfit {
			err = s.query(ctx, query+req.Limit(), func(rows *sqlite3.SQLiteRows) error { return l.load(ctx, rows) })
		}
		return err
	})
	return l.relation, err
}

func (s *snapshot) selectOf(source model.Source) (string, error) {
	if source.Query != "" {
		return s.oneSelect(source.Query)
	}
	entry, err := s.find(source, model.OwnReading)
	if err != nil {
		return "", err
	}
	from, err := entry.from()
	query := "SELECT * FROM " + from
	if err != nil || source.Where == "" {
		return query, err
	}
	return s.oneSelect(query + driver.Where(source))
}

type loader struct {
	engine   *embedded.Engine
	req      driver.AttachRequest
	forms    [][]form // for each column, those that no value has ruled out
	misfit   bool     // whether a form was ruled out during this pass
	relation embedded.Relation
	// loaded counts the rows of this pass, and reported those of the longest one.
	loaded, reported int64
}

// load makes one pass over the rows, replacing the table of any earlier pass.
func (l *loader) load(ctx context.Context, rows *sqlite3.SQLiteRows) error {
	if l.relation.From != "" {
		if _, err := l.engine.DB.ExecContext(ctx, "DROP TABLE "+l.relation.From); err != nil {
			return err
		}
		l.relation, l.loaded = embedded.Relation{}, 0
	}
	schema := resultSchema(rows)
	for _, column := range schema[len(l.forms):] {
		l.forms = append(l.forms, formsOf(column))
	}
	sample, err := l.sample(rows)
	if err != nil {
		return err
	}
	var notes []string
	for i, column := range schema {
		form := l.forms[i][0]
		schema[i].Type = form.stored
		if declared := formsOf(column)[0].stored.Kind; form.stored.Kind == model.String && declared != model.String &&
			declared != model.Null {
			notes = append(notes, fmt.Sprintf("column %q holds values that are not %s, so it is read as text, "+
				"as stored", column.Name, column.Native))
		}
	}
	var stream embedded.Rows
	if !l.req.SchemaOnly {
		stream = l.stream(sample, rows)
	}
	l.relation, err = l.engine.Load(ctx, schema, stream, l.progress)
	l.relation.Notes = notes
	for i := range l.relation.Columns {
		column := &l.relation.Columns[i]
		column.Mixed = len(l.forms[i]) == 1 // the last form of every column
		if column.Mixed {
			column.Typing = embedded.ByValues
		}
	}
	return err
}

func (l *loader) progress(rows int64) {
	l.loaded += rows
	if l.loaded > l.reported {
		l.req.Progress(l.loaded - l.reported)
		l.reported = l.loaded
	}
}

// sample reads the first rows, and rules out forms until they all fit.
func (l *loader) sample(rows *sqlite3.SQLiteRows) (sample [][]sqldriver.Value, _ error) {
	row := make([]sqldriver.Value, len(l.forms))
	for len(sample) < sampleRows {
		more, err := next(rows, row)
		if err != nil {
			return nil, err
		}
		if !more {
			break
		}
		sample = append(sample, slices.Clone(row))
	}
	for l.misfit = true; l.misfit; {
		l.misfit = false
		for _, sampled := range sample {
			copy(row, sampled)
			l.convert(row)
		}
	}
	return sample, nil
}

// stream yields no row after a misfit, but reads on to meet any others in the same pass.
func (l *loader) stream(sample [][]sqldriver.Value, rows *sqlite3.SQLiteRows) embedded.Rows {
	return func(yield func([]sqldriver.Value, error) bool) {
		for _, row := range sample {
			l.convert(row)
			if !yield(row, nil) {
				return
			}
		}
		if len(sample) < sampleRows {
			return // stepping past the end would start the query again
		}
		row := make([]sqldriver.Value, len(l.forms))
		for {
			more, err := next(rows, row)
			if err != nil {
				yield(nil, err)
			}
			if !more {
				return
			}
			l.convert(row)
			if !l.misfit && !yield(row, nil) {
				return
			}
		}
	}
}

// convert puts each value in its column's form, ruling out those that it does not fit.
func (l *loader) convert(row []sqldriver.Value) {
	for i, value := range row {
		for fits := value == nil; !fits; {
			if row[i], fits = l.forms[i][0].convert(value); !fits {
				l.forms[i], l.misfit = l.forms[i][1:], true
			}
		}
	}
}
