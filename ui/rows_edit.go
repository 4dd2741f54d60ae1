package ui

import (
	"slices"

	"driftline/model/compare"
)

// edit opens the selected comparison's file, at the table or the rule that is selected.
func (p *rowsPage) edit() {
	c := p.current
	if c == nil {
		p.e.openEditor(declaration{}, nil)
		return
	}
	top := p.topOf(c)
	if !top.hasFile() && p.e.opts.Saved == nil {
		p.e.say("this comparison comes from the command line; to edit it, save it and open that file")
		return
	}
	at := declaration{file: top.Path}
	switch file, err := p.e.opts.Project.ReadComparison(top.Path); {
	case err != nil:
		at.line = lineOfFault(top.Path, err.Error())
	case c.partOf != nil:
		at.line, _ = file.Position("tables", c.Path)
	case p.showsColumns():
		at.line, _ = file.Position("rules", ruleNaming(file.Config.Rules, p.selectedColumn().Name))
	}
	p.e.openEditor(at, func() { p.rerun(top) })
}

// ruleNaming finds the first rule that names a column, or gives -1.
func ruleNaming(rules []compare.Rule, column string) int {
	return slices.IndexFunc(rules, func(rule compare.Rule) bool {
		return rule.RenameTo == column || slices.Contains(rule.ColumnNames, column)
	})
}
