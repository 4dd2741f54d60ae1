package rows

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver/guard"
	"driftline/probe/internal/rows/rowfile"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/workspace"
)

// discrepancyNames lists every file that a run may write, without its suffix.
var discrepancyNames = []string{
	"added_rows", "removed_rows", "changed_rows",
	"added_rows_pks_only", "removed_rows_pks_only", "changed_rows_pks_only", "changed_rows_sample",
}

// WriteDiscrepancies writes the differing rows to a file for each kind in dir, and returns the files' paths.
func (c *Comparison) WriteDiscrepancies(
	ctx context.Context, dir string, format model.Format,
) (written []string, err error) {
	if format == "" {
		format = model.FormatParquet
	}
	if !slices.Contains(rowfile.Formats, format) {
		return nil, &compare.ConfigError{Message: fmt.Sprintf("output_format must be one of %q", rowfile.Formats)}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.site.fetchKeys(ctx, c); err != nil {
		return nil, c.failure(ctx, err)
	}
	c.fileWarnings = nil
	if written, err = c.writeFiles(ctx, dir, format, c.files()); err != nil && ctx.Err() == nil {
		err = c.connectorErrorf("cannot write the differing rows to %s: %w", dir, c.Engine.WithAdvice(err))
	}
	return written, c.failure(ctx, err)
}

// FileWarnings say what to know before opening the files that were last written.
func (c *Comparison) FileWarnings() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fileWarnings
}

type discrepancyFile struct {
	name string
	rows rowfile.Rows
}

// keyFiles are the files of a comparison under pushdown.
func (c *Comparison) keyFiles() (files []discrepancyFile) {
	add := func(name, condition string, count int64, columns []rowfile.Column) {
		rows := rowfile.Rows{From: c.stored.Where(condition), Columns: columns, Count: count}
		files = append(files, discrepancyFile{name, rows})
	}
	for kind, count := range slices.Backward([]int64{c.summary.Changed, c.summary.Removed, c.summary.Added}) {
		if count > 0 {
			kind := rowsql.Kinds[kind]
			add(string(kind)+"_rows_pks_only", rowsql.IsKind(kind), count, keyColumns(c.stored.Layout))
		}
	}
	if len(c.summary.Examples) > 0 {
		columns := keyColumns(c.stored.Layout)
		for n, column := range c.plan.Compared {
			i := len(c.plan.Keys) + n
			for _, side := range rowsql.BothSides {
				columns = append(columns, rowfile.Column{
					Name:  column.Name + "_" + string(side),
					Value: c.stored.Compared(side, i),
				})
			}
			columns = append(columns, c.matchColumn(i))
		}
		add("changed_rows_sample", c.stored.Shown(), min(c.summary.Changed, int64(c.settings.PushdownSampleRows)), columns)
	}
	return files
}

func (c *Comparison) files() (files []discrepancyFile) {
	if c.summary.Pushdown {
		return c.keyFiles()
	}
	if c.settings.OutputAsRead {
		return c.filesAsRead()
	}
	add := func(kind compare.RowKind, count int64, columns []rowfile.Column) {
		if count > 0 {
			rows := rowfile.Rows{From: c.stored.Where(rowsql.IsKind(kind)), Columns: columns, Count: count}
			files = append(files, discrepancyFile{string(kind) + "_rows", rows})
		}
	}
	add(compare.Added, c.summary.Added, c.sideColumns(compare.Target, 0, ""))
	add(compare.Removed, c.summary.Removed, c.sideColumns(compare.Source, 0, ""))

	keys := len(c.plan.Keys)
	changed := slices.Concat(keyColumns(c.stored.Layout), c.sideColumns(compare.Source, keys, "_source"),
		c.sideColumns(compare.Target, keys, "_target"), c.matchColumns())
	add(compare.Changed, c.summary.Changed, changed)
	return files
}

func keyColumns(layout rowsql.Layout) (columns []rowfile.Column) {
	for i, key := range layout.Plan.Keys {
		columns = append(columns, rowfile.Column{Name: key.Name, Value: layout.Key(i)})
	}
	return columns
}

// sideColumns lists a side's columns from the layout's first on, in that side's own order.
func (c *Comparison) sideColumns(side compare.Side, first int, suffix string) (columns []rowfile.Column) {
	var positions []int
	for i := first; i < len(c.stored.Columns); i++ {
		if c.stored.Columns[i].On(side) != nil {
			positions = append(positions, i)
		}
	}
	slices.SortFunc(positions, func(a, b int) int {
		return c.stored.Columns[a].On(side).Index - c.stored.Columns[b].On(side).Index
	})
	for _, i := range positions {
		columns = append(columns, rowfile.Column{
			Name:  c.stored.Columns[i].Name + suffix,
			Value: c.stored.Compared(side, i),
		})
	}
	return columns
}

func (c *Comparison) matchColumn(i int) rowfile.Column {
	return rowfile.Column{Name: c.stored.Columns[i].Name + "_is_match", Value: c.stored.Matches(i)}
}

func (c *Comparison) matchColumns() (columns []rowfile.Column) {
	for n := range c.plan.Compared {
		columns = append(columns, c.matchColumn(len(c.plan.Keys)+n))
	}
	return columns
}

// writeFiles moves the files into place only once all of them are whole.
func (c *Comparison) writeFiles(
	ctx context.Context, dir string, format model.Format, files []discrepancyFile,
) (written []string, err error) {
	defer c.Timed(ctx, "writing discrepancy files")()
	pathOf := func(dir, name string) string { return filepath.Join(dir, name+"."+string(format)) }
	var touched []string
	for _, name := range discrepancyNames {
		touched = append(touched, pathOf(dir, name))
	}
	if err := guard.Check(ctx, touched, c.source.origin, c.target.origin); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if len(files) > 0 {
		staging, err := os.MkdirTemp(dir, ".driftline-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(staging)
		for _, file := range files {
			formulas, err := rowfile.Write(ctx, c.Engine, c.Dialect, file.rows, format, pathOf(staging, file.name))
			if err != nil {
				return nil, err
			}
			c.warnOfFormulas(pathOf(dir, file.name), formulas)
		}
		for _, file := range files {
			if err := os.Rename(pathOf(staging, file.name), pathOf(dir, file.name)); err != nil {
				return written, err
			}
			written = append(written, pathOf(dir, file.name))
		}
	}
	for _, name := range discrepancyNames {
		if stale := pathOf(dir, name); !slices.Contains(written, stale) {
			if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return written, err
			}
		}
	}
	return written, nil
}

func (c *Comparison) warnOfFormulas(path string, count int64) {
	if count > 0 {
		c.fileWarnings = append(c.fileWarnings, fmt.Sprintf(
			"%s has %s that a spreadsheet would run as a formula; the format xlsx keeps text as text",
			path, workspace.Counted(count, "cell")))
	}
}
