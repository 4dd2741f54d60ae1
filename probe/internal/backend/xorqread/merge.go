package xorqread

import (
	"fmt"
	"slices"

	"driftline/model"
)

// Merge adds the columns of a folder's next Parquet file to those seen so far.
// New columns and fields are appended; a clash of types is an error.
func Merge(seen, next model.Schema) (model.Schema, error) {
	merged := slices.Clone(seen)
	for _, column := range next {
		at := merged.Index(column.Name)
		if at < 0 {
			merged = append(merged, column)
			continue
		}
		t, err := mergeTypes(merged[at].Type, column.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
		merged[at].Type = t
	}
	return merged, nil
}

func mergeTypes(seen, next model.Type) (merged model.Type, err error) {
	seen.NotNull = seen.NotNull && next.NotNull
	next.NotNull = seen.NotNull
	switch {
	case seen.Kind == model.Null:
		return next, nil
	case next.Kind == model.Null || seen.Equal(next):
		return seen, nil
	case seen.Kind == model.Struct && next.Kind == model.Struct:
		seen.Fields, err = Merge(seen.Fields, next.Fields)
		return seen, err
	case seen.Kind == model.Array && next.Kind == model.Array:
		elem, err := mergeTypes(*seen.Elem, *next.Elem)
		seen.Elem = &elem
		return seen, err
	}
	return seen, fmt.Errorf("it is %s here but %s in an earlier file", next, seen)
}
