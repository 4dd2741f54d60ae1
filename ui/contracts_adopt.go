package ui

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"driftline/model/contract"
	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// showAdoption previews what `contract generate` would write for the selected table. It writes nothing.
func (p *contractsPage) showAdoption() {
	e, item := p.e, p.item
	if item.table.Resource == "" {
		e.say("no table is selected")
		return
	}
	if item.file.DBT {
		e.showDeclaration(item.file.Path, item.table.Resource)
		return
	}
	if !e.online() {
		return
	}
	overwrite := slices.ContainsFunc(item.table.Findings, func(f contract.Finding) bool {
		return f.Kind == contract.TypeMismatch || f.Kind == contract.MissingPhysicalColumn
	})
	path := item.file.Path
	command := adoptCommand(path, item.table.Resource, overwrite)
	d, preview := e.showProse("Adopt", screen.Muted("reading the live table"))
	preview.Subtitle, preview.Note = screen.Name(themes.Text, item.name()),
		screen.Muted("a preview: nothing is written")

	ctx, cancel := context.WithCancel(e.ctx)
	d.opener = keys.Adopt
	d.onClose = cancel
	d.actions = []keys.Action{keys.Copy, keys.CopyView}
	copied := ""
	d.onKey = map[keys.Action]func(){keys.Copy: func() { e.copy(copied, "") }}
	e.background(func() func() {
		opts := contract.Options{Select: []string{item.table.Resource}, Overwrite: overwrite}
		result, diff, err := e.opts.App.PreviewAdoption(ctx, e.opts.Project, path, opts)
		lines, toCopy := adoptionLines(result, diff, command)
		if err != nil {
			lines, toCopy = screen.Paragraphs(themes.Failed, err.Error()), err.Error()
		}
		return func() {
			copied = toCopy
			preview.Set(pane.Prose(lines...))
		}
	})
}

// adoptionLines returns the preview, and the part of it that is worth copying.
func adoptionLines(result contract.Report, diff, command string) (lines []screen.Line, toCopy string) {
	if diff != "" {
		toCopy = command
		lines = []screen.Line{
			screen.Muted("This command makes the change below:"), screen.Text(themes.Focus, command).Bold(), nil,
		}
	}
	for line := range strings.Lines(diff) {
		role := map[byte]themes.Role{'+': themes.Added, '-': themes.Dropped, '@': themes.Muted}[line[0]]
		if role == "" {
			role = themes.Text
		}
		lines = append(lines, screen.Text(role, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	for _, table := range result.Tables {
		if proposal := table.Proposal; proposal != nil && proposal.Paste != "" {
			toCopy = proposal.Paste
			lines = append(lines,
				screen.Paragraphs(themes.Text, strings.Join(console.ProposalLines(proposal), "\n"))...)
		}
	}
	for _, problem := range result.Problems {
		lines = append(lines, screen.Paragraphs(themes.Failed, problem.Message)...)
	}
	if len(lines) == 0 {
		lines = []screen.Line{screen.Muted("There is nothing to adopt.")}
	}
	return lines, toCopy
}

func adoptCommand(path, resource string, overwrite bool) string {
	command := "driftline contract generate " + shellWord(resource)
	if path != "sqlload.toml" {
		command += " --config " + shellWord(path)
	}
	if overwrite {
		command += " --overwrite"
	}
	return command + " --write"
}

var bareShellWord = regexp.MustCompile(`^[\w./:@%+=,-]+$`)

func shellWord(word string) string {
	if bareShellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
