package ui

import (
	"context"
	"errors"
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
			if err := checkIsNew(path); err != nil {
				return err
			}
			p.proposeContract(name, path, locators, "wrote a contract of "+what+" in "+filepath.Base(path))
			return nil
		},
	})
}

func (p *browsePage) proposeContract(name, path string, locators []string, done string) {
	launched, lent := p.e.opts, p.loan.variables
	p.e.propose("Contract", name, func(ctx context.Context) (proposal, error) {
		sources, _, err := launched.App.ExpandSources(ctx, locators)
		if err != nil {
			return proposal{}, err
		}
		text, err := launched.App.NewODCS(ctx, name, sources)
		written := proposal{edit: catalog.Edit{{Path: path, After: text}}, done: done}
		connection := sources[0].Connection
		unset := catalog.ODCSCredentials(connection)
		maps.DeleteFunc(unset, func(name, _ string) bool {
			return os.Getenv(name) != "" && !slices.Contains(lent, name)
		})
		if len(unset) > 0 {
			written.notes = screen.Paragraphs(themes.Unchecked,
				"A contract holds no credentials. To check it later, set "+
					strings.Join(slices.Sorted(maps.Keys(unset)), " and ")+".")
		}
		written.applied = func() {
			p.clearMarks()
			p.lend(unset, connection.Key(), path)
		}
		return written, err
	})
}

// A loan lets the contracts that were written here sign in as their source did, until the explorer closes.
// Every contract reads the same variables, so it holds only while the project has no other.
type loan struct {
	// connection is the key of the one that the variables are for.
	connection           string
	contracts, variables []string
}

func (p *browsePage) lend(variables map[string]string, connection, path string) {
	if p.loan.connection != "" && p.loan.connection != connection {
		p.endLoan()
	}
	p.loan.connection, p.loan.contracts = connection, append(p.loan.contracts, filepath.Clean(path))
	for name, value := range variables {
		p.variables.Set(name, value)
		p.loan.variables = append(p.loan.variables, name)
	}
	p.withdrawLoan(p.e.opts.Project.ODCS)
}

// withdrawLoan ends the loan if one of the project's contracts may lead elsewhere, and be sent its password.
func (p *browsePage) withdrawLoan(contracts []string) {
	isOther := func(path string) bool { return !slices.Contains(p.loan.contracts, filepath.Clean(path)) }
	if slices.ContainsFunc(contracts, isOther) {
		p.endLoan()
	}
}

func (p *browsePage) endLoan() {
	p.variables.Unset(p.loan.variables...)
	p.loan = loan{}
}
