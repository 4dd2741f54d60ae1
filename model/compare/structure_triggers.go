package compare

import (
	"strings"

	"driftline/model"
)

// How well a trigger of the target can stand for one of the source. Their code is never read, so names and timing decide.
const (
	noTrigger = iota
	stampsAfterwards
	sameTiming
	namedForStamp
	sameTrigger
)

// pgloaderStamp names the trigger that pgloader makes for all of a table's ON UPDATE columns.
const pgloaderStamp = "on_update_current_timestamp"

// isStamp reports whether c is MySQL's ON UPDATE CURRENT_TIMESTAMP.
func isStamp(c model.Constraint) bool { return c.Kind == model.Trigger && c.Name == "" }

// rateTrigger is [structureDiff.rate] for one event of a trigger.
func (d *structureDiff) rateTrigger(source, target model.Constraint) int {
	switch {
	case target.Kind != model.Trigger || source.Events[0] != target.Events[0]:
		return noTrigger
	case isStamp(source) && isStamp(target) && !sameSet(source.Columns, target.Columns):
		return noTrigger
	case strings.EqualFold(source.Name, target.Name):
		return sameTrigger
	case isNamedFor(source, target) || isNamedFor(target, source):
		return namedForStamp
	case source.Name == pgloaderStamp || target.Name == pgloaderStamp:
		return noTrigger
	case source.Timing == target.Timing:
		return sameTiming
	case isStamp(source) && d.Target.Engine == model.SQLite, isStamp(target) && d.Source.Engine == model.SQLite:
		return stampsAfterwards // a trigger of SQLite cannot change the row before it is written
	}
	return noTrigger
}

// isNamedFor reports whether a trigger's name says that it does the work of a stamp.
func isNamedFor(stamp, trigger model.Constraint) bool {
	if !isStamp(stamp) || len(stamp.Columns) == 0 || stamp.Columns[0] == "" {
		return false
	}
	return trigger.Name == pgloaderStamp ||
		strings.Contains(strings.ToLower(trigger.Name), strings.ToLower(stamp.Columns[0]))
}
