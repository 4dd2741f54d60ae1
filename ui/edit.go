package ui

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/themes"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A proposal is an edit of the project's own files, as the user is asked to confirm it.
type proposal struct {
	edit catalog.Edit
	// notes go above the diff. With an empty edit, they say why there is nothing to write.
	notes []screen.Line
	// done says what confirming has done, as in "accepted the drift in orders".
	done string
	// copied, if set, is what the key for copying gives in place of the diff.
	copied string
	// applied and undone, if set, run once the files are written or restored, and before the check.
	applied, undone func()
	// recheck, if set, is that check. Otherwise all that depends on the files is checked.
	recheck func()
}

// A step is something that the user did, and can undo.
type step struct {
	done string
	// undo restores the files. It is empty if the step changed only the session.
	undo            catalog.Edit
	undone, recheck func()
}

// propose shows an edit as a diff, and makes it if the user confirms. prepare runs in the background.
func (e *explorer) propose(title, subject string, prepare func(context.Context) (proposal, error)) {
	if !e.online() {
		return
	}
	preview := &pane.Pane{Title: title, Subtitle: screen.Name(themes.Text, subject)}
	preview.Set(pane.Prose(screen.Muted("working out the edit")))
	ctx, cancel := context.WithCancel(e.ctx)
	d := e.show(preview, 120, 0)
	d.onClose, d.actions = cancel, nil
	d.onKey = map[keys.Action]func(){keys.Adopt: e.closeDialog}
	project, root := e.opts.Project, e.root
	e.background(func() func() {
		p, err := prepare(ctx)
		if err == nil && !p.edit.IsEmpty() {
			err = app.CheckEdit(ctx, project, p.edit)
		}
		if err != nil {
			p = proposal{notes: screen.Paragraphs(themes.Failed, err.Error())}
		}
		lines := p.lines(root)
		return func() {
			preview.Set(pane.Prose(append(e.browser.notesOn(p.edit), lines...)...))
			e.offer(d, preview, p)
		}
	})
}

const mostLinesShown = 2000

// diffRoles go by the first character of a line.
var diffRoles = map[byte]themes.Role{'+': themes.Added, '-': themes.Dropped, '@': themes.Muted, ' ': themes.Text}

// lines names the files from root, the project's folder.
func (p proposal) lines(root string) []screen.Line {
	lines := slices.Clone(p.notes)
	if len(lines) > 0 && !p.edit.IsEmpty() {
		lines = append(lines, nil)
	}
	shown := slices.Clone(p.edit)
	for i := range shown {
		shown[i].Path = strings.TrimPrefix(shown[i].Path, root)
	}
	diff := slices.Collect(strings.Lines(shown.Diff()))
	for _, line := range diff[:min(len(diff), mostLinesShown)] {
		text := strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		lines = append(lines, screen.Text(diffRoles[line[0]], text))
	}
	if more := len(diff) - mostLinesShown; more > 0 {
		lines = append(lines, screen.Text(themes.Unchecked, "and "+plain.Count(more, "more line")))
	}
	if len(lines) == 0 {
		return []screen.Line{screen.Muted("There is nothing to change.")}
	}
	return lines
}

// offer gives a preview its keys.
func (e *explorer) offer(d *dialog, preview *pane.Pane, p proposal) {
	d.actions = []keys.Action{keys.Copy}
	if p.copied != "" {
		d.onKey[keys.Copy] = func() { e.copy(p.copied, "") }
	}
	switch {
	case p.edit.IsEmpty():
	case e.opts.ReadOnly:
		preview.Note = screen.Text(themes.Unchecked, "--read-only: nothing is written")
		d.onKey[keys.Open] = func() { e.writable() }
	default:
		preview.Note = screen.Dotted(e.hint(keys.Open, "writes it"), e.hint(keys.Back, "cancels"))
		d.actions = []keys.Action{keys.Open, keys.Down, keys.Up, keys.Copy}
		d.labels = map[keys.Action]string{keys.Open: "write", keys.Back: "cancel"}
		d.onKey[keys.Open] = func() { e.confirm(p) }
	}
}

func (e *explorer) confirm(p proposal) {
	e.closeDialogs(0)
	undo, err := app.ApplyEdit(e.ctx, e.opts.Project, p.edit)
	if err != nil {
		e.showProse("Nothing was written", screen.Paragraphs(themes.Failed, err.Error())...)
		return
	}
	e.browser.noteWritten(p.edit)
	if p.applied != nil {
		p.applied()
	}
	if p.recheck == nil {
		p.recheck = func() { e.recheckEdited(p.edit) }
	}
	p.recheck()
	e.did(step{p.done, undo, p.undone, p.recheck})
}

// did notes a step for undoing, and says so.
func (e *explorer) did(s step) {
	e.steps = append(e.steps, s)
	if key := e.key(keys.Undo); key != "" {
		s.done += "; " + key + " undoes it"
	}
	e.say(s.done)
}

// undo takes back the latest step. If its files have changed since, the user may pass it over.
func (e *explorer) undo() {
	if !e.writable() {
		return
	}
	if len(e.steps) == 0 {
		e.say("nothing to undo")
		return
	}
	e.closeDialogs(0)
	earlier, last := e.steps[:len(e.steps)-1], e.steps[len(e.steps)-1]
	if _, err := app.ApplyEdit(e.ctx, e.opts.Project, last.undo); err != nil {
		d, why := e.showProse("Nothing was undone", screen.Paragraphs(themes.Failed, err.Error())...)
		why.Subtitle = screen.Plain(last.done)
		why.Note = e.hint(keys.Open, "keeps that edit, so that earlier ones can be undone")
		d.onKey = map[keys.Action]func(){keys.Open: func() {
			e.steps = earlier
			e.closeDialog()
		}}
		return
	}
	e.steps = earlier
	if last.undone != nil {
		last.undone()
	}
	last.recheck()
	e.say("undone: " + last.done)
}

// recheckEdited checks again what depends on the files of an edit.
func (e *explorer) recheckEdited(edit catalog.Edit) {
	sweep := false
	for _, change := range edit {
		isEdited := func(c *comparison) bool {
			return c.partOf == nil && filepath.Clean(c.Path) == filepath.Clean(change.Path)
		}
		if slices.ContainsFunc(e.rows.top, isEdited) {
			e.rows.runWhere(isEdited)
		} else {
			sweep = true
		}
	}
	if sweep {
		e.sweep()
	}
}

// writable reports whether the explorer may change anything, and says so if not.
func (e *explorer) writable() bool {
	switch {
	case e.opts.Saved != nil:
		e.say("this is a saved report, so nothing can be changed")
	case e.opts.ReadOnly:
		e.say("--read-only is set, so nothing can be changed")
	default:
		return true
	}
	return false
}
