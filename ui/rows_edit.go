package ui

import (
	"path/filepath"
	"slices"

	"driftline/model/compare"
	"driftline/ui/internal/keys"
)

// edit opens the selected comparison's file, at the table or the rule that is selected.
func (p *rowsPage) edit() {
	c := p.current
	if c == nil {
		p.e.openEditor(declaration{}, nil)
		return
	}
	top := p.topOf(c)
	switch path := top.tuning.savedAs; {
	case path != "" && !p.e.opts.IsDiff():
		p.e.openEditor(declaration{file: path}, func() { p.runEdited(path) })
		return
	case path != "":
		p.e.say("diff goes by its command line; to work on the file, quit and run: driftline " + path)
		return
	case !p.canSave(top) && p.e.opts.Saved == nil:
		p.e.say(cannotSave)
		return
	case !top.hasFile() && p.e.opts.Saved == nil:
		p.e.say("no file holds this comparison yet; " + p.e.key(keys.Save) + " saves it")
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

// runEdited goes to the file in which a comparison was saved and runs it, if the editor has changed it.
func (p *rowsPage) runEdited(path string) {
	p.partFromChangedFiles()
	isOfFile := func(c *comparison) bool { return c.hasFile() && filepath.Clean(c.Path) == filepath.Clean(path) }
	if at := slices.IndexFunc(p.top, isOfFile); at >= 0 {
		edited := p.top[at]
		p.goTo(edited)
		p.rerun(edited)
	}
}

// ruleNaming finds the first rule that names a column, or gives -1.
func ruleNaming(rules []compare.Rule, column string) int {
	return slices.IndexFunc(rules, func(rule compare.Rule) bool {
		return rule.RenameTo == column || slices.Contains(rule.ColumnNames, column)
	})
}
