package mcpserver

import (
	"errors"
	"slices"

	"driftline/catalog"
	"driftline/model/odcs"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

// checkDataContract is check_contracts for a contract in the open standard.
func (c *call) checkDataContract(path string, args contractsArgs) (any, error) {
	if len(args.Select)+len(args.Exclude) > 0 || args.From != "" || args.AllFiles || args.Propose {
		return nil, unusable(errors.New("a data contract takes only path, server and rows"))
	}
	project := catalog.Project{Server: args.Server}
	file, err := project.LoadODCS(path)
	if err != nil {
		return nil, unusable(err)
	}
	for _, object := range file.Contract().Objects {
		if err := c.checkObject(object, args.Rows); err != nil {
			return nil, err
		}
	}
	opts := app.CheckOptions{Rows: args.Rows}
	if c.AllowRowValues {
		opts.KeepRows = 1 // so that an error may quote one
	}
	results, err := c.app.CheckODCS(c.ctx, project, []string{path}, opts)
	if err != nil {
		return nil, err
	}
	if results[0].Error != "" {
		return nil, unusable(errors.New(results[0].Error))
	}
	report := results[0].Report
	return contractsAnswer{report.ExitCode(), console.ContractDocument(report), report.Tables}, nil
}

func (c *call) checkObject(object odcs.Object, rows bool) error {
	isQuery := func(rule odcs.Rule) bool { return rule.Metric == odcs.Query }
	if rows && slices.ContainsFunc(object.Rules, isQuery) && (!c.AllowQueries || !c.AllowRowValues) {
		return refuse("%s has a SQL rule, whose number may be a value from the data, and this server was not "+
			"started with both --allow-queries and --allow-row-values", object.Name)
	}
	for _, source := range object.Places {
		if err := c.checkSource(source); err != nil {
			return err
		}
	}
	return nil
}
