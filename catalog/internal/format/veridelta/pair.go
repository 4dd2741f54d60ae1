package veridelta

import (
	"slices"

	"driftline/model/compare"
)

// CheckPair refuses two sources that cannot be compared as their blocks ask.
// The types of its errors are those that Veridelta gives.
func (f File) CheckPair() error {
	source, target := f.Config.Source, f.Config.Target
	sameConnection := source.Connection.Key() == target.Connection.Key()
	traits := source.Connection.Engine.Traits()
	switch {
	case source.Pushdown != target.Pushdown && traits.BlockType == target.Connection.Engine.Traits().BlockType:
		side := "source"
		if source.Pushdown {
			side = "target"
		}
		return f.pairError("set it on both sides to compare inside the database, or on neither to compare here",
			side, "pushdown")
	case (source.Pushdown || target.Pushdown) && !sameConnection:
		return compare.ConnectorErrorf(
			"pushdown needs two tables on one connection, and the blocks of %s and %s differ in more than table; "+
				"remove pushdown to compare them here",
			source, target)
	case (source.Pushdown || traits.IsWarehouse) && sameConnection && f.readsOneTableTwice():
		return f.pairError("is the same table as the source's, so the comparison could never fail", "target", "table")
	}
	return nil
}

func (f File) readsOneTableTwice() bool {
	source, target := f.Config.Source, f.Config.Target
	if f.Migration != nil && f.Migration.SourceSchema != f.Migration.TargetSchema {
		return false
	}
	return slices.Equal(source.Table, target.Table) && source.Where == target.Where
}

func (f File) pairError(message string, path ...any) error {
	line, column := f.Position(path)
	return &compare.ConfigError{
		Message: "the source and the target cannot be compared:",
		Faults:  []compare.FieldFault{{Path: path, Message: message, Line: line, Column: column}},
	}
}
