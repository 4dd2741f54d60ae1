package parquetfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/schema"
	"golang.org/x/sync/errgroup"

	"driftline/probe/internal/backend/arrowrows"
)

// Alike reports whether the same stored value means the same in two columns.
func Alike(a, b *schema.Column) bool {
	return a.PhysicalType() == b.PhysicalType() && a.TypeLength() == b.TypeLength() &&
		a.ConvertedType() == b.ConvertedType() && a.LogicalType().Equals(b.LogicalType())
}

// SkipShared takes out of both streams the row groups whose paired columns have the very same bytes, and counts
// the rows of one side's. It decodes nothing, so it does not notice a page that is damaged alike on both sides.
func SkipShared(ctx context.Context, source, target *Side) (rows int64, err error) {
	defer arrowrows.Recover(&err)
	candidates := map[string][]int{}
	for i, g := range source.groups {
		shape := source.shapeOf(g)
		candidates[shape] = append(candidates[shape], i)
	}
	inSource, inTarget := make([]bool, len(source.groups)), make([]bool, len(target.groups))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(4)
	for j, g := range target.groups {
		shape := target.shapeOf(g)
		if len(candidates[shape]) == 0 {
			continue
		}
		i := candidates[shape][0]
		candidates[shape] = candidates[shape][1:]
		readers.Go(func() (err error) {
			inSource[i], err = haveSameBytes(ctx, source, target, source.groups[i], g)
			inTarget[j] = inSource[i]
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return 0, err
	}
	rows = source.Rows()
	source.leaveOut(inSource)
	target.leaveOut(inTarget)
	return rows - source.Rows(), nil
}

// shapeOf holds all that the meaning of a group's paired chunks rests on, beside their types and bytes.
func (s *Side) shapeOf(g group) string {
	var shape strings.Builder
	fmt.Fprint(&shape, g.NumRows())
	for _, i := range s.paired {
		meta, err := g.ColumnChunk(i)
		if err != nil {
			panic(err)
		}
		start, size := extent(meta)
		fmt.Fprintf(&shape, " %d,%d,%d,%d,%d",
			s.leaves.Column(i).MaxDefinitionLevel(), meta.Compression(), meta.NumValues(), meta.DataPageOffset()-start, size)
	}
	return shape.String()
}

func haveSameBytes(ctx context.Context, source, target *Side, a, b group) (bool, error) {
	inSource, closeSource, err := source.bytesOf(a)
	if err != nil {
		return false, err
	}
	defer closeSource.Close()
	inTarget, closeTarget, err := target.bytesOf(b)
	if err != nil {
		return false, err
	}
	defer closeTarget.Close()
	const step = 128 << 10
	left, right := make([]byte, step), make([]byte, step)
	for i, chunk := range inSource {
		for size := chunk.Size(); size > 0; size -= step {
			n := min(size, step)
			if _, err := io.ReadFull(chunk, left[:n]); err != nil {
				return false, err
			}
			if _, err := io.ReadFull(inTarget[i], right[:n]); err != nil {
				return false, err
			}
			if !bytes.Equal(left[:n], right[:n]) || ctx.Err() != nil {
				return false, ctx.Err()
			}
		}
	}
	return true, nil
}

func (s *Side) bytesOf(g group) (chunks []*io.SectionReader, _ io.Closer, _ error) {
	opened, err := g.Open()
	if err != nil {
		return nil, nil, err
	}
	for _, i := range s.paired {
		meta, _ := g.ColumnChunk(i) // shapeOf has read it
		start, size := extent(meta)
		chunks = append(chunks, io.NewSectionReader(opened, start, size))
	}
	return chunks, opened, nil
}

func (s *Side) leaveOut(isShared []bool) {
	var rest []group
	for i, g := range s.groups {
		if !isShared[i] {
			rest = append(rest, g)
		}
	}
	s.groups = rest
}
