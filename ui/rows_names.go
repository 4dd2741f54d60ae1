package ui

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"driftline/model/report"
)

// comparisonOfFile lists a configuration that has not run. It reads the file for the names of the two
// sides, and leaves any fault in it for the run to report.
func (e *explorer) comparisonOfFile(path string) *comparison {
	c := &comparison{Comparison: report.Comparison{Path: path}, label: e.shortened(path)}
	switch file, err := e.opts.Project.ReadComparison(path); {
	case err != nil:
	case file.Migration != nil:
		m := file.Migration
		c.Source = m.Source.Connection.String() + "#" + everyTableOf(m.SourceSchema)
		c.Target = m.Target.Connection.String() + "#" + everyTableOf(m.TargetSchema)
	default:
		c.Source, c.Target = file.Config.Source.String(), file.Config.Target.String()
	}
	return c
}

func everyTableOf(schema string) string { return strings.TrimPrefix(schema+".*", ".") }

// nameByTables titles each configuration by what it compares. Those that would share a title add their files' names.
func nameByTables(top []*comparison) {
	uses := map[string]int{}
	for _, c := range top {
		source, target := c.Source, c.Target
		if c.whole != nil {
			source, target = c.whole.scope.Source, c.whole.scope.Target
		}
		// A migration's row names no sides between two runs, and keeps its title.
		if c.given == nil && c.Path != "" && source != "" {
			c.tables = pairName(source, target)
		}
		uses[c.tables]++
	}
	for _, c := range top {
		c.title = c.tables
		if c.tables != "" && uses[c.tables] > 1 {
			c.title += " (" + c.label + ")"
		}
	}
}

// pairName names two sides, as in "orders", "old.csv vs new.csv" or "billing vs billing_v2".
func pairName(source, target string) string {
	sourcePlace, sourceTable := splitSide(source)
	targetPlace, targetTable := splitSide(target)
	if left, right := cmp.Or(sourceTable, sourcePlace), cmp.Or(targetTable, targetPlace); left != right {
		return left + " vs " + right
	}
	return cmp.Or(sourceTable, sourcePlace)
}

// splitSide gives a side's file or database, and its table or schema if it names one.
func splitSide(side string) (place, table string) {
	at := strings.LastIndex(side, "#")
	if at < 0 || strings.Contains(side[at:], "/") {
		place = path.Base(filepath.ToSlash(side))
		if strings.Contains(place, "*") { // a glob says less than its folder
			place = path.Base(path.Dir(filepath.ToSlash(side))) + "/" + place
		}
		return place, ""
	}
	place, table = path.Base(filepath.ToSlash(side[:at])), side[at+1:]
	if table == "*" || table == "(query)" {
		table = ""
	}
	return strings.TrimSuffix(place, path.Ext(place)), table
}
