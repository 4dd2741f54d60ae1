package csvfile

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/parquet"

	"driftline/probe/internal/backend/files/spool"

	"driftline/model/redact"
)

// A parser turns blocks into columns and gathers facts about them. Each goroutine has its own.
type parser struct {
	opts     *Options
	sampling bool // types are still being chosen, and no value is kept
	columns  []columnParser
	values   []spool.Column
	fields   [][]byte
	point    Point
	tally    tally
	strays   []string // the notes on the latest block
}

type columnParser struct {
	facts
	form     form // that the values are kept in
	shortcut kind
	isBinary bool
	// isUnkept is set if only the column's facts are wanted. Its values may then be left out.
	isUnkept bool
	nulls    []string
	layouts  []timeLayout
	tally    *columnTally
}

func (t *Table) newParser(sampling bool) *parser {
	p := &parser{opts: &t.opts, sampling: sampling, values: make([]spool.Column, len(t.names))}
	p.tally.columns = make([]columnTally, len(t.names))
	for i, name := range t.names {
		column := columnParser{facts: t.facts[i], form: t.facts[i].form(), tally: &p.tally.columns[i]}
		column.nulls = t.opts.Nulls
		if word, ok := t.opts.NullsByColumn[name]; ok {
			column.nulls = []string{word}
		}
		if t.opts.Escape != 0 && !t.opts.EscapesOnlyInQuotes {
			// Once escapes are undone, a field that reads \N was written as \\N, and is text.
			column.nulls = slices.DeleteFunc(append(slices.Clone(column.nulls), escapedNull), func(word string) bool {
				return word == string([]byte{t.opts.Escape, 'N'})
			})
		}
		isPlain := column.form.physical != parquet.Types.ByteArray && (column.kind != float || t.point == Dot)
		column.isBinary = slices.Contains(t.opts.Binary, name)
		if !sampling && !column.isBinary && (column.kind == text || isPlain) {
			column.shortcut = column.kind
		}
		if t.opts.ParseDates {
			column.layouts = timeLayouts()
		}
		p.columns = append(p.columns, column)
	}
	return p
}

// keepOnly spares the work of keeping the other columns' values.
func (p *parser) keepOnly(columns []int) {
	for i := range p.columns {
		p.columns[i].isUnkept = !slices.Contains(columns, i)
	}
}

// parse reads up to limit rows of a block of a file.
func (p *parser) parse(t turn, limit int64) (rows int, err error) {
	for i := range p.values {
		p.values[i].Reset()
	}
	from, rest := t.from, t.block
	p.point, p.strays = from.point, nil
	dialect, isClean := from.dialectOf(rest.text), from.isClean(rest.text)
	for int64(rows) < limit {
		record, line, ok := dialect.next(&rest)
		if !ok {
			break
		}
		if p.skips(from, record) {
			continue
		}
		if isFirst := t.isFirst && rows == 0; isFirst || t.isLast && len(rest.text) < tailSize {
			p.strays = append(p.strays, from.strayNote(record, line, isFirst))
		}
		if err := p.takeFields(from, &dialect, record, line, isClean); err != nil {
			return 0, err
		}
		p.addRow(from.places, rows)
		rows++
	}
	return rows, nil
}

// dialectOf drops the quote for text that has none, so that no record is searched for it again.
func (b *body) dialectOf(text []byte) Dialect {
	dialect := b.Dialect
	if dialect.Escape == 0 && !dialect.hasQuote(text) {
		dialect.Quote = 0
	}
	return dialect
}

// isClean reports whether text is UTF-8 that lost nothing as it was decoded.
func (b *body) isClean(text []byte) bool { return utf8.Valid(text) && !b.text.Lost(text) }

// takeFields splits a record, and checks its text unless that is known to be clean.
func (p *parser) takeFields(from *body, dialect *Dialect, record []byte, line int64, isClean bool) error {
	if !isClean && p.opts.Binary == nil {
		if err := from.checkUTF8(record, line); err != nil {
			return err
		}
	}
	if err := p.split(dialect, record, line, len(from.header)); err != nil || isClean {
		return err
	}
	return p.checkFields(from, line)
}

// split sets the fields to those of a record, which may have no more than the header's width.
func (p *parser) split(dialect *Dialect, record []byte, line int64, width int) (err error) {
	p.fields, err = dialect.split(p.fields[:0], record)
	switch {
	case err != nil:
		return redact.Errorf("line %d: %w", line, err)
	case len(p.fields) <= width:
	case !p.opts.CutLongLines:
		return redact.Errorf("line %d has %d fields, but the header has %d; "+
			"quote any field that holds %q, or set the option separator, skip_rows or truncate_ragged_lines",
			line, len(p.fields), width, string(dialect.Separator))
	case slices.ContainsFunc(p.fields[width:], func(field []byte) bool { return len(field) > 0 }):
		p.tally.cutRows++
	}
	return nil
}

// skips reports whether a record is left out as blank, and counts it if that is how a row of NULLs is exported.
func (p *parser) skips(from *body, record []byte) bool {
	switch {
	case !from.isBlank(record, len(from.header)):
		return false
	case bytes.Count(record, []byte{from.Separator}) != len(from.header)-1:
		return true
	case p.opts.KeepEmptyRows:
		return false
	}
	p.tally.blankRows++
	return true
}

// checkFields looks for what is not text in the fields last split, and counts what could not be decoded.
func (p *parser) checkFields(from *body, line int64) error {
	for i, place := range from.places {
		if uint(place) >= uint(len(p.fields)) {
			continue
		}
		if from.text.Lost(p.fields[place]) {
			p.columns[i].tally.undecodable++
		}
		if p.opts.Binary != nil && !p.columns[i].isBinary && string(p.fields[place]) != escapedNull {
			if err := from.checkUTF8(p.fields[place], line); err != nil {
				return err
			}
		}
	}
	return nil
}

// addRow takes the fields last split.
func (p *parser) addRow(places []int, row int) {
	for i, place := range places {
		var cell []byte
		if uint(place) < uint(len(p.fields)) {
			cell = p.fields[place]
		}
		column, to := &p.columns[i], &p.values[i]
		if column.isUnkept && column.learnsNothing(cell) {
			continue
		}
		if cell != nil && (column.nulls == nil || !slices.Contains(column.nulls, string(cell))) {
			switch column.shortcut { // the commonest cells, which add would treat alike but more slowly
			case text:
				to.AddText(cell)
				continue
			case integer:
				if value, ok := smallInteger(cell); ok {
					to.Add64(uint64(value))
					continue
				}
			case boolean:
				if value, ok := parseBoolean(cell); ok {
					to.Add32(value)
					continue
				}
			case float:
				if value, whole, scale, ok := smallFloat(cell); ok {
					to.Add64(math.Float64bits(value))
					column.whole, column.scale = max(column.whole, whole), max(column.scale, scale)
					continue
				}
			}
		}
		if !p.add(column, to, cell) {
			to.Null(row)
		}
	}
}

// learnsNothing is a quick test that a cell would leave the column's facts as they are. False is not certain.
func (c *columnParser) learnsNothing(cell []byte) bool {
	switch {
	case cell == nil:
		return true
	case c.shortcut == integer:
		return isSmallInteger(cell)
	case c.shortcut == float:
		whole, scale, ok := shortFloatDigits(cell)
		return ok && whole <= c.whole && scale <= c.scale
	}
	return c.shortcut == text
}

// add keeps a cell's value, or returns false for a NULL. A value that the
// column's form cannot hold widens its facts, and what is kept for it is never read.
func (p *parser) add(c *columnParser, to *spool.Column, cell []byte) bool {
	if c.nulls != nil && slices.Contains(c.nulls, string(cell)) {
		return false
	}
	switch {
	case c.form.kind == text:
		if cell == nil && !p.opts.EmptyIsText {
			return false
		}
		if c.isBinary {
			cell = hex.AppendEncode(nil, cell)
		}
		to.AddText(cell)
		return true
	case cell == nil:
		return false
	case p.sampling:
		c.sample(cell, p.point)
		return false
	case c.form.kind == boolean:
		if value, ok := parseBoolean(cell); ok {
			to.Add32(value)
			return true
		}
		return p.misfit(c, cell)
	case c.form.kind > float:
		moment, kind, traits := parseTime(cell, c.layouts)
		if kind != c.form.kind {
			return p.misfit(c, cell)
		}
		c.merge(facts{kind: kind, traits: traits})
		to.Add64(uint64(c.ticks(moment)))
		return true
	}
	return p.addNumber(c, to, cell)
}

func (p *parser) addNumber(c *columnParser, to *spool.Column, cell []byte) bool {
	n := parseNumber(cell, p.point)
	if n.kind == text || n.kind > c.form.kind && p.opts.IgnoreErrors {
		return p.misfit(c, cell)
	}
	if n.kind > c.kind || !c.has(n.traits) || n.whole > c.whole || n.scale > c.scale {
		c.merge(facts{n.kind, n.traits, n.whole, n.scale})
	}
	switch c.form.physical {
	case parquet.Types.Double:
		if n.traits&inexact != 0 {
			c.tally.inexact++
		}
		to.Add64(math.Float64bits(n.value))
	case parquet.Types.Int64:
		value, _ := strconv.ParseInt(string(cell), 10, 64)
		to.Add64(uint64(value))
	default:
		to.AddText(cell)
	}
	return true
}

// misfit makes the column text, unless the cell holds nothing or errors are to be NULL.
func (p *parser) misfit(c *columnParser, cell []byte) bool {
	switch {
	case len(bytes.TrimLeft(cell, " \t")) == 0:
	case p.opts.IgnoreErrors:
		c.tally.misfits++
	default:
		c.kind = text
	}
	return false
}

func (c *columnParser) sample(cell []byte, point Point) {
	if len(cell) == 0 {
		c.traits |= quotedEmpty
	}
	if c.kind == text || len(cell) == 0 {
		return
	}
	n := parseNumber(cell, point)
	seen := facts{n.kind, n.traits, n.whole, n.scale}
	if _, ok := parseBoolean(cell); ok {
		seen.kind = boolean
	} else if n.kind == text || seen.has(loose) {
		_, kind, traits := parseTime(cell, c.layouts)
		seen = facts{kind: kind, traits: traits}
	}
	c.merge(seen)
}

func parseBoolean(cell []byte) (value uint32, ok bool) {
	const lower = 0x20
	switch len(cell) {
	case len("true"):
		return 1, cell[0]|lower == 't' && cell[1]|lower == 'r' && cell[2]|lower == 'u' && cell[3]|lower == 'e'
	case len("false"):
		return 0, cell[0]|lower == 'f' && cell[1]|lower == 'a' && cell[2]|lower == 'l' && cell[3]|lower == 's' &&
			cell[4]|lower == 'e'
	}
	return 0, false
}
