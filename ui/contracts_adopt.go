package ui

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model/contract"
	"driftline/themes"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/widget/screen"
)

// showAdoption proposes what `contract generate` would write for the selected table.
func (p *contractsPage) showAdoption() {
	e, item := p.e, p.item
	if item.table.Resource == "" {
		e.say("no table is selected")
		return
	}
	if item.file.ODCS {
		p.adoptODCS()
		return
	}
	if item.file.DBT {
		e.showDeclaration(item.file.Path, item.table.Resource)
		return
	}
	overwrite := slices.ContainsFunc(item.table.Findings, func(f contract.Finding) bool {
		return f.Kind == contract.TypeMismatch || f.Kind == contract.MissingPhysicalColumn
	})
	path := item.file.Path
	command := adoptCommand(path, item.table.Resource, overwrite)
	launched := e.opts
	e.propose("Adopt", item.name(), func(ctx context.Context) (proposal, error) {
		opts := contract.Options{Select: []string{item.table.Resource}, Overwrite: overwrite}
		result, edit, err := launched.App.AdoptionEdit(ctx, launched.Project, path, opts)
		adoption := adoptionOf(result, edit, command)
		adoption.done = "adopted " + item.name()
		return adoption, err
	})
}

func adoptionOf(result contract.Report, edit catalog.Edit, command string) proposal {
	p := proposal{edit: edit}
	if !edit.IsEmpty() {
		p.copied = command
		p.notes = []screen.Line{screen.Cat(screen.Muted("The same as: "), screen.Text(themes.Focus, command))}
	}
	for _, table := range result.Tables {
		if python := table.Proposal; python != nil && python.Paste != "" {
			p.copied = python.Paste
			text := strings.Join(console.ProposalLines(python), "\n")
			p.notes = append(p.notes, screen.Paragraphs(themes.Text, text)...)
		}
	}
	for _, problem := range result.Problems {
		p.notes = append(p.notes, screen.Paragraphs(themes.Failed, problem.Message)...)
	}
	if len(p.notes) == 0 {
		p.notes = []screen.Line{screen.Muted("There is nothing to adopt.")}
	}
	return p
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
