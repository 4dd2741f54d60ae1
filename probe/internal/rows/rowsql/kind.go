package rowsql

import (
	"fmt"
	"slices"

	"driftline/model/compare"
)

// The numbers that stand for a row's kind in a statement's column "kind".
const (
	changed = iota
	removed
	added
	// matching marks a pair that is listed only so that its flags can be counted.
	matching
)

// Kinds lists the kinds of row by their numbers.
var Kinds = []compare.RowKind{changed: compare.Changed, removed: compare.Removed, added: compare.Added}

// IsKind is true of the rows of one kind.
func IsKind(kind compare.RowKind) string { return fmt.Sprint("kind = ", slices.Index(Kinds, kind)) }

// unpairedKind gives the kind of a joined row that only one side has, and NULL for a pair.
var unpairedKind = fmt.Sprintf("CASE WHEN t.here IS NULL THEN %d WHEN s.here IS NULL THEN %d END", removed, added)
