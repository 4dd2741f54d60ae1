package embedded

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"driftline/model"
)

// Rows streams rows whose values suit [StorageType] of their columns, as
// DuckDB's appender takes them. A row may be reused for the next.
type Rows = iter.Seq2[[]driver.Value, error]

// progressStep is how many rows pass between reports of progress and checks for cancellation.
const progressStep = 8192

// Load streams rows into a new table. A nil rows leaves it empty.
func (e *Engine) Load(
	ctx context.Context, schema model.Schema, rows Rows, progress func(rows int64),
) (Relation, error) {
	relation := Relation{From: e.NewName("loaded")}
	definitions := []string{"nothing BOOLEAN"} // a table needs a column
	if len(schema) > 0 {
		definitions = nil
	}
	for i, column := range schema {
		name := fmt.Sprintf("c%d", i)
		relation.Columns = append(relation.Columns, Column{Column: column, SQL: name})
		definitions = append(definitions, name+" "+StorageType(column.Type))
	}
	conn, err := e.DB.Conn(ctx)
	if err != nil {
		return Relation{}, err
	}
	defer conn.Close()
	_, err = conn.ExecContext(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", relation.From, strings.Join(definitions, ", ")))
	if err != nil || rows == nil || len(schema) == 0 {
		return relation, err
	}
	var order ascents
	err = conn.Raw(func(raw any) error {
		appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", relation.From)
		if err != nil {
			return err
		}
		relation.Rows, err = appendRows(ctx, appender, rows, order.see, progress)
		return errors.Join(err, appender.Close())
	})
	for _, rising := range order.rising {
		if column := relation.Columns[rising.column]; column.Type.Kind.IsInteger() {
			relation.Unique = append(relation.Unique, column.SQL)
		}
	}
	e.loaded.Add(relation.Rows * int64(len(schema)))
	return relation, err
}

// LoadedCells counts the values that Load has stored.
func (e *Engine) LoadedCells() int64 { return e.loaded.Load() }

func appendRows(
	ctx context.Context, appender *duckdb.Appender, rows Rows, see func([]driver.Value), progress func(int64),
) (count int64, _ error) {
	for row, err := range rows {
		if err != nil {
			return count, err
		}
		if err := appender.AppendRow(row...); err != nil {
			return count, fmt.Errorf("row %d: %w", count+1, err)
		}
		see(row)
		count++
		if count%progressStep == 0 {
			progress(progressStep)
			if err := ctx.Err(); err != nil {
				return count, err
			}
		}
	}
	progress(count % progressStep)
	return count, nil
}
