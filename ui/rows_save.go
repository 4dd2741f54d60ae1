package ui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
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

// proposeSaving previews top's file with all its revisions, and with one more if add is set.
// For a command line's comparison, it first asks what to call the file.
func (p *rowsPage) proposeSaving(title string, top *comparison, add addition) {
	e := p.e
	switch {
	case top.hasFile():
		p.previewSaving(title, top, top.Path, add)
	case e.opts.Command == nil:
		e.say("no file can hold a comparison of two dbt builds; dbt diff takes --ignore, -k, --where and --baseline")
	case top.tuning.savedAs != "":
		p.previewSaving(title, top, top.tuning.savedAs, add)
	default:
		e.ask(&prompt{
			title: "Save the comparison as", text: freeComparisonName(top),
			help: []screen.Line{screen.Muted("check --rows runs each driftline.yaml and NAME.driftline.yaml.")},
			answer: func(name string) error {
				if name == "" {
					return errors.New("the file needs a name")
				}
				p.previewSaving(title, top, asComparisonName(name), add)
				return nil
			},
		})
	}
}

const comparisonName = "driftline.yaml"

func freeComparisonName(c *comparison) string {
	if _, err := os.Lstat(comparisonName); err != nil {
		return comparisonName
	}
	if c.whole != nil {
		return asComparisonName("migration")
	}
	stem, _, _ := strings.Cut(filepath.Base(c.Path), ".")
	return asComparisonName(cmp.Or(stem, "rows"))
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
		saving.Command = p.e.opts.Command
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
		if !hasFile {
			after = tuning{revisions: saving.Revisions, savedAs: path, saved: len(saving.Revisions)}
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
