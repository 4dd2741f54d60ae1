package csvfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"

	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// Twins are two files that are laid out alike, so that equal lines hold equal values. A line that both have is
// parsed once, for what it shows of the columns' types, and only its key is kept. The other lines are copied
// to a scratch file for each side, which is then read as any file is.
type Twins struct {
	source, target *twin
	shared         *shared
}

// A twin is one of the two files. Its table has the facts of its first rows.
type twin struct {
	*Table
	body     *body // closed: only its layout is used
	lineSize int   // of the first lines, on average
	progress func(rows int64)
	shared   *shared // of the target only

	mu   sync.Mutex
	kept *os.File
}

// Head gives the table of a file's first rows, which it spools to a path. It gives false if
// they have a fault, or leave something open that later rows may settle.
func (t *Table) Head(ctx context.Context, path string, rows int64) (*Table, bool) {
	head := t.clone()
	head.opts.Limit = rows
	err := head.Scan(ctx, path, func(int64) {})
	head.opts.Limit = t.opts.Limit
	return head, err == nil && (head.Counts[0] < rows || len(head.notes) == len(t.notes))
}

// A Half is what [Pair] takes for one side.
type Half struct {
	// Table is of one file. It is not changed.
	Table *Table
	Open  func() (io.ReadCloser, error)
	// Scratch is an unused path.
	Scratch  string
	Progress func(rows int64)
}

// Pair starts to read two files together, keeping some columns of their shared lines at a path. Close the result.
func Pair(source, target Half, keys []int, keysPath string) (_ *Twins, err error) {
	t := new(Twins)
	defer func() {
		if err != nil {
			t.Close()
		}
	}()
	if t.source, err = newTwin(source); err != nil {
		return nil, err
	}
	if t.target, err = newTwin(target); err != nil {
		return nil, err
	}
	if !t.areAlike() {
		return nil, embedded.ErrUnlike
	}
	if t.shared, err = newShared(t.source.Table, t.target, keys, keysPath); err != nil {
		return nil, err
	}
	t.target.shared = t.shared
	return t, nil
}

func newTwin(half Half) (_ *twin, err error) {
	t := &twin{Table: half.Table.clone(), progress: half.Progress}
	t.files = []File{{Name: t.files[0].Name, Open: half.Open}}
	if t.body, err = openBody(t.files[0], t.opts); err != nil {
		return nil, err
	}
	first, _, err := t.body.cut(nil)
	if err := errors.Join(err, t.body.Close()); err != nil {
		return nil, err
	}
	t.lineSize = max(1, len(first.text)/max(1, bytes.Count(first.text, []byte{t.body.EOL})))
	if !slices.Equal(t.body.header, t.names) {
		return nil, errChanged
	}
	t.kept, err = os.Create(half.Scratch)
	return t, err
}

func (t *Table) clone() *Table {
	twin := *t
	twin.facts, twin.notes = slices.Clone(t.facts), slices.Clone(t.notes)
	return &twin
}

// layoutOf is equal for bodies whose text divides into the same fields.
func layoutOf(b *body) string {
	return fmt.Sprintf("%+v %q %d %t", b.Dialect, b.header, b.point, b.text.Converted)
}

func (t *Twins) areAlike() bool {
	// What remains of the options says how a field becomes a value.
	valueOptions := func(opts Options) Options {
		opts.HasKeys, opts.Encoding, opts.SkipLines, opts.SkipRows, opts.SkipAfterHeader = nil, Encoding{}, 0, 0, 0
		return opts
	}
	return t.source.body.Escape == 0 && // a copied line could end in one
		layoutOf(t.source.body) == layoutOf(t.target.body) &&
		reflect.DeepEqual(valueOptions(t.source.opts), valueOptions(t.target.opts)) &&
		slices.Equal(t.source.forms(), t.target.forms())
}

// MostRows guesses the rows of a source of this size. It allows for later lines that are shorter than the first.
func (t *Twins) MostRows(size int64) int64 { return size / int64(t.source.lineSize) * 5 / 4 }

// LineSize guesses the bytes of a line from the first ones.
func (t *Twins) LineSize() int64 { return int64(max(t.source.lineSize, t.target.lineSize)) }

// Streams gives each side's lines, as one column of text.
func (t *Twins) Streams() (source, target embedded.Stream) { return t.source.stream, t.target.stream }

func (t *twin) keep(batch *lines, rows []bool) error {
	t.progress(int64(batch.found))
	if text := batch.appendKept(nil, rows); text != nil {
		t.mu.Lock()
		_, err := t.kept.Write(text)
		t.mu.Unlock()
		if err != nil {
			return err
		}
	}
	if t.shared == nil {
		return nil
	}
	return t.shared.add(batch, rows)
}

// errWidened leaves files to an ordinary pass, which reads them again with the wider types.
var errWidened = redact.Errorf("a late row changes the type of a column")

// Finish spools each side's kept lines to a path. The tables that it gives have
// the types, notes and losses of the whole files, and count only those lines.
func (t *Twins) Finish(ctx context.Context, sourcePath, targetPath string) (source, target *Table, err error) {
	if err := t.shared.close(); err != nil {
		return nil, nil, err
	}
	err = errors.Join(t.source.finish(ctx, t.shared, sourcePath), t.target.finish(ctx, t.shared, targetPath))
	return t.source.Table, t.target.Table, err
}

func (t *twin) finish(ctx context.Context, shared *shared, path string) error {
	before := t.forms()
	for i := range t.facts {
		t.facts[i].merge(shared.facts[i])
	}
	open := func() (io.ReadCloser, error) { return os.Open(t.kept.Name()) }
	t.files = []File{{Name: t.files[0].Name, Open: open, like: t.body}}
	if err := t.Scan(ctx, path, func(int64) {}); err != nil {
		return err
	}
	if !slices.Equal(before, t.forms()) {
		return errWidened
	}
	t.tally.add(shared.tally)
	t.strays = nil // they were not the file's first and last lines
	return nil
}

// Close removes the copied lines.
func (t *Twins) Close() {
	for _, side := range []*twin{t.source, t.target} {
		if side != nil && side.kept != nil {
			_ = errors.Join(side.kept.Close(), os.Remove(side.kept.Name())) // the engine removes its folder anyway
		}
	}
	if t.shared != nil {
		_ = t.shared.close()
	}
}
