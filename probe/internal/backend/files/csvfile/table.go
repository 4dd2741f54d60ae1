package csvfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"driftline/probe/internal/backend/files/spool"
	"driftline/probe/internal/embedded"

	"driftline/model/redact"
)

// A Table is the rows of some files, with columns paired by name.
type Table struct {
	// Headers holds each file's names. An empty file among others has none.
	Headers [][]string
	// Counts holds the number of rows read from each file.
	Counts []int64

	files []File
	opts  Options
	names []string
	facts []facts
	point Point // all that any file allows
	notes []string

	undecodableNames int64
	// These are of the latest pass.
	tally  tally
	strays []string
}

// Sample reads every file's header, and types the columns by the first rows.
func Sample(ctx context.Context, files []File, opts Options) (*Table, error) {
	t := &Table{files: files, opts: opts}
	for _, file := range files {
		if err := t.addHeader(file); err != nil {
			return nil, redact.Errorf("%s: %w", file.Name, err)
		}
	}
	if t.names == nil {
		return nil, redact.Errorf("%s: the file is empty, with not even a header", files[0].Name)
	}
	if err := cmp.Or(
		t.checkNamed("null_values", slices.Sorted(maps.Keys(opts.NullsByColumn))),
		t.checkNamed("binary_columns", opts.Binary),
	); err != nil {
		return nil, err
	}
	t.facts = make([]facts, len(t.names))
	sample := pass{Table: t, sampling: true, left: min(max(opts.SampleRows, 1), opts.Limit), progress: func(int64) {}}
	if err := sample.run(ctx); err != nil {
		return nil, err
	}
	for i := range t.facts {
		f := &t.facts[i]
		switch {
		case slices.Contains(opts.Binary, t.names[i]):
			*f = facts{kind: text, traits: rawBytes}
		case f.kind == unseen || opts.SampleRows == 0 || slices.Contains(opts.Texts, t.names[i]):
			*f = facts{kind: text}
		case f.kind != text && f.has(quotedEmpty):
			*f = facts{kind: text}
			t.notes = append(t.notes, fmt.Sprintf(`column %q is text only because it holds ""; `+
				`to read that as NULL, set the option null_values to ""`, t.names[i]))
		case slices.Contains(opts.Decimals, t.names[i]):
			f.traits |= inexact
		}
	}
	return t, nil
}

// checkNamed refuses an option that names a column which no file has.
func (t *Table) checkNamed(option string, names []string) error {
	for _, name := range names {
		if !slices.Contains(t.names, name) {
			return redact.Errorf("%s: the option %s names the column %q, which the file lacks", t.files[0].Name, option, name)
		}
	}
	return nil
}

func (t *Table) addHeader(file File) error {
	body, err := openBody(file, t.opts)
	if err != nil {
		return err
	}
	t.Headers = append(t.Headers, body.header)
	t.point |= body.point
	for _, name := range body.header {
		if body.text.Lost([]byte(name)) {
			t.undecodableNames++
		}
	}
	if t.names == nil {
		t.names = slices.Clone(body.header)
	} else if !slices.Equal(t.names, body.header) {
		t.names = appendNew(t.names, body.header...)
	}
	t.notes = appendNew(t.notes, body.notes...)
	return body.Close()
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Scan reads every row and widens the types to fit. Unless path is empty, it
// spools the rows there, in order. It reads the files once if the sample's types hold.
func (t *Table) Scan(ctx context.Context, path string, progress func(rows int64)) error {
	for {
		before := t.forms()
		scan := pass{Table: t, left: t.opts.Limit, progress: progress}
		var err error
		if path != "" {
			if scan.spool, err = spool.Create(path, physicalTypes(before)); err != nil {
				return err
			}
		}
		err = scan.run(ctx)
		if scan.spool != nil {
			err = errors.Join(err, scan.spool.Close())
		}
		if !scan.widened {
			t.keepGroupedNumbersAsText()
		}
		// A form can change and change back: a float is a decimal only until an exponent turns up.
		if err != nil || !scan.widened && slices.Equal(before, t.forms()) {
			return err
		}
		progress = func(int64) {}
	}
}

// keepGroupedNumbersAsText does not guess whether 1,234 is above a thousand.
// One number such as 1,5 anywhere in the table settles that it is not.
func (t *Table) keepGroupedNumbersAsText() {
	if t.point != Dot|Comma || t.hasDecimalComma() {
		return
	}
	for i, f := range t.facts {
		if f.kind == float && f.has(withComma) {
			t.facts[i].kind = text
			t.notes = append(t.notes, fmt.Sprintf("column %q has values such as 1,234 that read two ways, "+
				"so it is text; if the comma is a decimal point, set the option decimal_comma", t.names[i]))
		}
	}
}

func (t *Table) hasDecimalComma() bool {
	return slices.ContainsFunc(t.facts, func(f facts) bool { return f.kind == float && f.has(surelyComma) })
}

// Columns lists the columns as far as rows have been read, with the SQL that reads each from the spool.
func (t *Table) Columns() []embedded.Column {
	columns := make([]embedded.Column, len(t.names))
	for i, name := range t.names {
		columns[i] = t.facts[i].column(name, spool.Name(i))
	}
	return columns
}

// Notes say what was taken for granted.
func (t *Table) Notes() []string {
	const mostStrays = 3
	notes := slices.Concat(t.notes, t.strays[:min(len(t.strays), mostStrays)])
	for i, f := range t.facts {
		if f.kind == float && f.has(withComma) && t.point != Comma {
			notes = appendNew(notes, "took the comma as the decimal point")
		}
		if f.kind == float && f.has(withDot) && t.point == Dot|Comma && t.hasDecimalComma() {
			notes = append(notes, fmt.Sprintf("took the dot in column %q as a decimal point too; "+
				"if it groups thousands, set the option decimal_comma, and remove it with regex_replace", t.names[i]))
		}
		if note := f.note(t.names[i]); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}
