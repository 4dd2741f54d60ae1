package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"driftline/catalog"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/widget/screen"
)

// An addition works out one more revision to save, and any other file that it needs.
type addition func(context.Context, app.Saving) (catalog.Edit, app.Revision, error)

// save proposes to write the selected comparison as it is on screen.
func (p *rowsPage) save() {
	if !p.e.writable() {
		return
	}
	if p.current == nil {
		p.e.say("no comparison is selected")
		return
	}
	top := p.topOf(p.current)
	if top.hasFile() && len(top.tuning.revisions) == 0 {
		p.e.say(top.label + " already says what is on screen")
		return
	}
	p.proposeSaving("Save", top, nil)
}

const cannotSave = "no file can hold two dbt builds; dbt diff has --ignore, -k, --where, --baseline"

// canSave reports whether a file holds c, or could.
func (p *rowsPage) canSave(c *comparison) bool {
	top := p.topOf(c)
	return top.hasFile() || p.commandOf(top) != nil
}

// proposeSaving previews top's file with all its revisions, and with one more if add is set.
// For a command line's comparison, it first asks what to call the file.
func (p *rowsPage) proposeSaving(title string, top *comparison, add addition) {
	e := p.e
	p.partFromChangedFiles()
	switch {
	case top.hasFile():
		p.previewSaving(title, top, top.Path, add)
	case !p.canSave(top):
		e.say(cannotSave)
	case top.tuning.savedAs != "":
		p.previewSaving(title, top, top.tuning.savedAs, add)
	default:
		e.ask(&prompt{
			title: "Save the comparison as", text: freeComparisonName(e.browser.folder(), top),
			help: []screen.Line{screen.Muted("check --rows runs each driftline.yaml and NAME.driftline.yaml.")},
			answer: func(name string) error {
				if name == "" {
					return errors.New("the file needs a name")
				}
				path := asComparisonName(name)
				if err := checkIsNew(path); err != nil {
					return err
				}
				p.previewSaving(title, top, path, add)
				return nil
			},
		})
	}
}

// checkIsNew keeps a file that the user names from replacing another.
func checkIsNew(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists; choose another name", path)
	}
	return nil
}

// partFromChangedFiles finds the comparisons whose saved file has been changed or removed by someone else.
// Each is unsaved again, so that saving cannot replace that change, and the file gets a row of its own.
func (p *rowsPage) partFromChangedFiles() {
	for _, c := range slices.Clone(p.top) {
		path := c.tuning.savedAs
		if path == "" {
			continue
		}
		text, err := os.ReadFile(path)
		if err == nil && bytes.Equal(text, c.tuning.savedText) {
			continue
		}
		at := slices.IndexFunc(p.e.opts.Project.Comparisons, c.standsFor)
		c.tuning = tuning{revisions: c.tuning.revisions}
		if err == nil && at >= 0 {
			p.top = append(p.top, p.e.comparisonOfFile(p.e.opts.Project.Comparisons[at]))
		}
		p.list.Pin()
		p.sort()
	}
}

const comparisonName = "driftline.yaml"

// freeComparisonName suggests a file in the project's folder that does not exist.
func freeComparisonName(folder string, c *comparison) string {
	stem := "migration"
	if c.whole == nil {
		stem = cmp.Or(c.stem(), "rows")
	}
	for n, name := 1, comparisonName; ; n++ {
		if path := filepath.Join(folder, name); checkIsNew(path) == nil {
			return path
		}
		if name = asComparisonName(stem); n > 1 {
			name = asComparisonName(stem + "_" + strconv.Itoa(n))
		}
	}
}

// stem is the name of c's target, without a table's schema or a file's folder and suffixes.
func (c *comparison) stem() string {
	if c.given != nil && len(c.given.Config.Target.Table) > 0 {
		_, _, table := c.given.Config.Target.Table.Parts()
		return notInNames.ReplaceAllString(table, "_")
	}
	stem, _, _ := strings.Cut(filepath.Base(c.Path), ".")
	return stem
}

// commandOf returns the two sides that a row with no file was asked to compare, in the browser or on the command line.
func (p *rowsPage) commandOf(top *comparison) *app.CommandComparison {
	return cmp.Or(top.command, p.e.opts.Command)
}

// asComparisonName ends a name so that check finds the file.
func asComparisonName(name string) string {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	if filepath.Base(stem) == "driftline" || strings.HasSuffix(stem, ".driftline") {
		return stem + cmp.Or(name[len(stem):], ".yaml")
	}
	return stem + "." + comparisonName
}

func (p *rowsPage) previewSaving(title string, top *comparison, path string, add addition) {
	before, hasFile := top.tuning, top.hasFile()
	saving := app.Saving{Project: p.e.opts.Project, Path: path, Revisions: before.revisions}
	if !hasFile {
		saving.Command = p.commandOf(top)
	}
	p.e.propose(title, p.e.shortened(path), func(ctx context.Context) (proposal, error) {
		offer := proposal{done: "saved " + path}
		var others catalog.Edit
		if add != nil {
			var revision app.Revision
			var err error
			if others, revision, err = add(ctx, saving); err != nil {
				return offer, err
			}
			saving.Revisions, offer.done = before.with(revision).revisions, revision.Words
			if unsaved := before.unsaved(); len(unsaved) > 0 {
				offer.notes = screen.Paragraphs(themes.Unchecked, "This also saves that you "+wordsOf(unsaved)+".")
			}
		}
		edit, notes, err := saving.Edit()
		offer.edit = append(edit, others...)
		offer.notes = append(offer.notes, screen.Paragraphs(themes.Unchecked, strings.Join(notes, "\n"))...)
		after := tuning{}
		if !hasFile && err == nil {
			after = tuning{revisions: saving.Revisions, savedAs: path, saved: len(saving.Revisions)}
			after.savedText = edit[0].After
		}
		offer.applied, offer.undone = func() { top.tuning = after }, func() { top.tuning = before }
		offer.recheck = func() {
			if p.stale = true; hasFile || add != nil {
				p.rerun(top)
			}
		}
		return offer, err
	})
}
