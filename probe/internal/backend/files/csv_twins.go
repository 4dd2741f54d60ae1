package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"driftline/probe/internal/backend/files/csvfile"
	"driftline/probe/internal/backend/files/spool"
	"driftline/probe/internal/embedded"
)

// storedCSV is a file of which only the first rows have been read. It implements [embedded.Stored].
type storedCSV struct {
	*job
	input input
	table *csvfile.Table
	size  int64
}

// readHead reads only the first rows of a file that may have a twin. It gives false if the file must be read whole.
func (j *job) readHead(ctx context.Context, inputs []input, sampled *csvfile.Table) (dataset, bool) {
	if !j.mayHaveTwin(inputs) || j.head == 0 || len(inputs) > 1 {
		return dataset{}, false
	}
	opened, err := inputs[0].open(ctx)
	if err != nil {
		return dataset{}, false
	}
	defer opened.Close()
	// Unpacking a file twice, on one core, would cost more than twins save.
	if _, isCompressed := codecOf(opened); isCompressed {
		return dataset{}, false
	}
	path := j.engine.TempPath(".parquet")
	head, ok := sampled.Head(ctx, path, j.head)
	if !ok {
		return dataset{}, false
	}
	d := csvDataset(head, path)
	if d.rows() < j.head { // those are all
		j.progress(d.rows())
	} else {
		d.Stored = storedCSV{j, inputs[0], head, opened.Size()}
	}
	return d, true
}

func (s storedCSV) Pair(ctx context.Context, with embedded.Stored, columns embedded.Pairing) (*embedded.Twins, error) {
	target, ok := with.(storedCSV)
	if !ok || !columns.IsInPlace() {
		return nil, embedded.ErrUnlike
	}
	engine, keys := s.engine, columns.KeysOfTarget()
	keysPath := engine.TempPath(".parquet")
	twins, err := csvfile.Pair(s.half(ctx), target.half(ctx), keys, keysPath)
	if err != nil {
		return nil, err
	}
	finish := func(ctx context.Context) (rest embedded.Remainder, _ error) {
		sourcePath, targetPath := engine.TempPath(".parquet"), engine.TempPath(".parquet")
		sourceRest, targetRest, err := twins.Finish(ctx, sourcePath, targetPath)
		if err != nil {
			return rest, err
		}
		rest.Source = s.remainder(sourceRest, sourcePath)
		rest.Target = target.remainder(targetRest, targetPath)
		rest.TargetKeys = rest.Target
		rest.TargetKeys.From = withSharedKeys(rest.Target.From, keys, keysPath)
		return rest, nil
	}
	paired := &embedded.Twins{
		Widths: []int{0}, MostRows: twins.MostRows(s.size), RowSize: twins.LineSize(), Finish: finish, Close: twins.Close,
	}
	paired.Source, paired.Target = twins.Streams()
	return paired, nil
}

func (s storedCSV) half(ctx context.Context) csvfile.Half {
	return csvfile.Half{
		Table: s.table, Open: s.input.opener(ctx), Scratch: s.engine.TempPath(".csv"), Progress: s.progress,
	}
}

func (s storedCSV) remainder(table *csvfile.Table, path string) embedded.Relation {
	d := csvDataset(table, path)
	d.Rows, d.Untyped, d.Notes = d.rows(), false, slices.Concat(s.notes, d.Notes)
	return d.Relation
}

// withSharedKeys selects the keys of a side's own rows and of the shared ones, which are spooled side by side.
func withSharedKeys(own string, keys []int, sharedPath string) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = spool.Name(key)
	}
	return fmt.Sprintf("(SELECT %s FROM %s UNION ALL FROM %s)", strings.Join(names, ", "), own, readSpool(sharedPath))
}
