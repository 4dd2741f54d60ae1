package files

import (
	"context"
	"errors"
	"slices"

	"driftline/probe/internal/backend/files/parquetfile"
	"driftline/probe/internal/embedded"
)

// storedParquet is flat files of one layout. It implements [embedded.Stored].
type storedParquet struct {
	*job
	files []parquetFile
}

// storedAs returns nil for files that only the engine reads.
func (j *job) storedAs(inputs []input, files []parquetFile) embedded.Stored {
	if !j.mayHaveTwin(inputs) {
		return nil
	}
	layout := files[0].layoutKey()
	for i, file := range files {
		if file.needsArrow || file.isPacked || !parquetfile.CanRead(file.meta) || i > 0 && file.layoutKey() != layout {
			return nil
		}
		if file.calendar != (sparkCalendar{}) { // the same bytes are other dates in another file
			return nil
		}
	}
	return storedParquet{j, files}
}

func (s storedParquet) Pair(
	ctx context.Context, with embedded.Stored, columns embedded.Pairing,
) (_ *embedded.Twins, err error) {
	other, ok := with.(storedParquet)
	if !ok {
		return nil, embedded.ErrUnlike
	}
	var paired [2][]int
	for _, pair := range columns.All() {
		if !parquetfile.Alike(s.files[0].leaves.Column(pair[0]), other.files[0].leaves.Column(pair[1])) {
			return nil, embedded.ErrUnlike
		}
		paired[0], paired[1] = append(paired[0], pair[0]), append(paired[1], pair[1])
	}
	source, sourceErr := s.open(ctx, paired[0])
	target, targetErr := other.open(ctx, paired[1])
	twins := &embedded.Twins{Source: source.Stream, Target: target.Stream, Widths: source.Widths()}
	twins.Close = func() { // the engine removes the copies
		_, _ = source.Close()
		_, _ = target.Close()
	}
	twins.Finish = func(ctx context.Context) (rest embedded.Remainder, err error) {
		rest.TargetKeys = other.whole
		if rest.Source, err = source.finish(ctx); err == nil {
			rest.Target, err = target.finish(ctx)
		}
		return rest, err
	}
	if err = errors.Join(sourceErr, targetErr); err == nil {
		twins.Skipped, err = parquetfile.SkipShared(ctx, source.Side, target.Side)
	}
	if err != nil {
		twins.Close()
		return nil, err
	}
	twins.MostRows, twins.RowSize = source.Rows(), max(source.RowSize(), target.RowSize())
	return twins, nil
}

// A parquetTwin is a side that is being read, and the path of the rows that it keeps.
type parquetTwin struct {
	*parquetfile.Side
	of   storedParquet
	path string
}

func (s storedParquet) open(ctx context.Context, paired []int) (twin parquetTwin, err error) {
	files := make([]parquetfile.File, len(s.files))
	for i, file := range s.files {
		files[i] = parquetfile.File{Footer: file.meta, Open: func() (parquetfile.Reader, error) { return file.open(ctx) }}
	}
	twin = parquetTwin{of: s, path: s.engine.TempPath(".parquet")}
	twin.Side, err = parquetfile.NewSide(files, paired, twin.path)
	return twin, err
}

// finish has the engine read the copy just as it would read the first file.
func (t parquetTwin) finish(ctx context.Context) (_ embedded.Relation, err error) {
	kept := t.of.files[0]
	kept.copy = t.path
	if kept.rows, err = t.Close(); err != nil {
		return embedded.Relation{}, err
	}
	d := dataset{}
	d.Columns = slices.Clone(t.of.whole.Columns)
	d, err = t.of.scanParquet(ctx, []parquetFile{kept}, selectByName(d), d)
	return t.of.narrowedTo(d), err
}
