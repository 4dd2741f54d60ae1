package ui

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/themes"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

const contractSuffix = ".odcs.yaml"

// writeContract asks for a name, and proposes a data contract of the chosen tables.
func (p *browsePage) writeContract() {
	e, tables := p.e, p.chosen()
	if len(tables) == 0 {
		e.say("choose or mark a table to write a contract for")
		return
	}
	var locators []string
	for _, n := range tables {
		locators = append(locators, n.table.Locator)
	}
	what := plain.Count(len(tables), "table")
	e.ask(&prompt{
		title: "Contract", subject: what + " in NAME" + contractSuffix, text: p.freeName(tables),
		help: []screen.Line{screen.Muted("A data contract declares the columns and keys that its tables have now, " +
			"and that they are not empty. You can then add rules on their data.")},
		answer: func(name string) error {
			name = strings.TrimSuffix(name, contractSuffix)
			path := filepath.Join(p.folder(), name+contractSuffix)
			if name == "" || notInNames.MatchString(name) {
				return errors.New("a name has only letters, digits, _ and -")
			}
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists; choose another name", path)
			}
			p.proposeContract(name, path, locators, "wrote a contract of "+what+" in "+filepath.Base(path))
			return nil
		},
	})
}

func (p *browsePage) proposeContract(name, path string, locators []string, done string) {
	launched := p.e.opts
	p.e.propose("Contract", name, func(ctx context.Context) (proposal, error) {
		sources, _, err := launched.App.ExpandSources(ctx, locators)
		if err != nil {
			return proposal{}, err
		}
		text, err := launched.App.NewODCS(ctx, name, sources)
		written := proposal{edit: catalog.Edit{{Path: path, After: text}}, done: done}
		unset := catalog.ODCSCredentials(sources[0].Connection)
		maps.DeleteFunc(unset, func(variable, _ string) bool { return os.Getenv(variable) != "" })
		if len(unset) > 0 {
			written.notes = screen.Paragraphs(themes.Unchecked,
				"A contract holds no credentials. To check it later, set "+
					strings.Join(slices.Sorted(maps.Keys(unset)), " and ")+".")
		}
		written.applied = func() {
			p.clearMarks()
			if len(launched.Project.ODCS) > 0 { // whose servers would be sent this one's password
				return
			}
			for variable, value := range unset {
				p.variables.Set(variable, value)
			}
		}
		return written, err
	})
}
