package mcpserver

import (
	"cmp"
	"path/filepath"
	"slices"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/saved"
)

// addSchemaTools adds the checks of the two depths that read no rows.
func (s *server) addSchemaTools() {
	addTool(s, tool{
		name: "check_sources", description: "Compare the schemas that a catalog's entries recorded with their " +
			"sources now, as check-sources --json does.",
		output: saved.SourcesSchema(),
	}, (*call).checkSources)
	addTool(s, tool{
		name: "check_contracts", description: "Compare the columns that a sqlload.toml or a data contract " +
			"(*.odcs.yaml) declares with the live tables, as contract diff --json does. It never edits the file.",
		output: schemaOf[contractsAnswer](),
	}, (*call).checkContracts)
}

// unusable reports a project that could not be loaded.
func unusable(err error) error { return &compare.ConfigError{Message: err.Error()} }

type sourcesArgs struct {
	Path  string   `json:"path,omitempty" jsonschema:"A xorq catalog, or a project with a .driftline folder. Without it, the first root."`
	Names []string `json:"names,omitempty" jsonschema:"The entries to check. Without it, all."`
}

func (c *call) checkSources(args sourcesArgs) (any, error) {
	path, err := c.admit(args.Path)
	if err != nil {
		return nil, err
	}
	cat, err := catalog.Open(path)
	if err == nil {
		err = c.checkPath(cat.Dir())
	}
	for _, name := range args.Names {
		if err == nil {
			err = cat.Find(name)
		}
	}
	if err != nil {
		return nil, unusable(err)
	}
	names := slices.Compact(slices.Sorted(slices.Values(args.Names)))
	if len(names) == 0 {
		names = cat.Names()
	}
	if len(names) == 0 {
		return nil, &compare.ConfigError{Message: cat.Dir() + " has no entries, so there is nothing to check"}
	}
	entries := app.LoadEntries(c.ctx, cat, names)
	for _, entry := range entries {
		if err := c.guardEntry(entry); err != nil {
			return nil, err
		}
	}
	checked, err := c.app.CheckEntries(c.ctx, entries, nil)
	if !c.AllowRowValues {
		app.HideFaultValues(checked)
	}
	return console.SourcesDocument(checked), err
}

// guardEntry makes each source that may not be read unreachable, so that the others are still checked.
func (c *call) guardEntry(entry model.Entry) error {
	if err := c.checkPath(entry.File); err != nil {
		return err
	}
	if filepath.Ext(entry.File) != ".zip" {
		c.mask.addVariablesOf(entry.File)
	}
	for i, recording := range entry.Recordings {
		if err := c.checkSource(recording.Request.Source); err != nil && recording.Fault == nil {
			entry.Recordings[i].Fault = &model.Fault{
				Verdict: model.Unreachable,
				Class:   "PermissionError",
				Message: err.Error(),
			}
		}
	}
	return nil
}

type contractsArgs struct {
	Path     string   `json:"path,omitempty" jsonschema:"The project's file. Without it, sqlload.toml in the first root."`
	Select   []string `json:"select,omitempty" jsonschema:"Sources, tables or relations to compare. Without it, all."`
	Exclude  []string `json:"exclude,omitempty" jsonschema:"Those to leave out."`
	From     string   `json:"from_target,omitempty" jsonschema:"A target that stands in for every source's own."`
	AllFiles bool     `json:"all_files,omitempty" jsonschema:"On a files target, check every file and not only the newest load."`
	Propose  bool     `json:"propose,omitempty" jsonschema:"Add the declarations that would adopt each live table."`
	Server   string   `json:"server,omitempty" jsonschema:"Of a data contract with several servers, the one to check."`
	Rows     bool     `json:"rows,omitempty" jsonschema:"Of a data contract, run the rules on the data too, which reads every row."`
}

type contractsAnswer struct {
	ExitCode int `json:"exit_code" jsonschema:"1 if there is a finding or a problem, otherwise 0."`
	console.ContractJSON
	Tables []contract.Table `json:"tables,omitempty" jsonschema:"Of a data contract: each table's columns, its rules, and what was not checked."`
}

func (c *call) checkContracts(args contractsArgs) (any, error) {
	path, err := c.admit(cmp.Or(args.Path, "sqlload.toml"))
	if err != nil {
		return nil, err
	}
	if catalog.IsODCS(path) {
		return c.checkDataContract(path, args)
	}
	report, err := c.app.InspectContracts(c.ctx, catalog.Project{}, path,
		contract.Options{
			Select:   args.Select,
			Exclude:  args.Exclude,
			From:     args.From,
			AllFiles: args.AllFiles,
			Propose:  args.Propose,
		})
	if err != nil {
		return nil, unusable(err)
	}
	for _, table := range report.Tables { // python_paths may lead anywhere
		if err := c.checkPath(table.File); err != nil {
			return nil, err
		}
	}
	return contractsAnswer{report.ExitCode(), console.ContractDocument(report), nil}, nil
}
