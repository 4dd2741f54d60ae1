package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/saved"
)

func (s *server) addMigrationTool() {
	addTool(s, tool{
		name: "run_migration", description: "Compare the rows and structure of every table of two databases, " +
			"as a configuration with table: '*' says. It returns no row, and writes nothing.",
		output: saved.MigrationSchema(),
	}, (*call).runMigration)
}

type migrationArgs struct {
	configArgs
	Tables  []string `json:"tables,omitempty" jsonschema:"Globs of the tables to compare. Without it, those of the configuration."`
	Exclude []string `json:"exclude,omitempty" jsonschema:"Globs of tables to leave out."`
}

func (c *call) runMigration(args migrationArgs) (any, error) {
	file, err := c.readConfig(args.Path)
	if err != nil {
		return nil, err
	}
	if file.Migration == nil {
		return nil, &compare.ConfigError{Message: "this configuration compares one pair of datasets; use run_comparison"}
	}
	if err := c.checkSides(file); err != nil {
		return nil, err
	}
	migration := *file.Migration
	migration.Exclude = slices.Concat(migration.Exclude, args.Exclude)
	if len(args.Tables) > 0 {
		migration.Include = args.Tables
	}
	result, err := c.app.CheckMigration(c.ctx, migration, app.CheckOptions{Compare: c.compareOptions()})
	if err = cmp.Or(c.ctx.Err(), err); err != nil {
		return nil, err
	}
	result.Path = args.Path
	var document bytes.Buffer
	err = saved.WriteMigration(&document, result, 0)
	return json.RawMessage(document.Bytes()), err
}

// tableOf returns the comparison of one table of a migration.
func (c *call) tableOf(file catalog.ComparisonFile, table string) (compare.Config, error) {
	switch {
	case file.Migration == nil && table == "":
		return file.Config, nil
	case file.Migration == nil:
		return compare.Config{}, &compare.ConfigError{Message: "table is for the configuration of a whole migration"}
	case table == "":
		return compare.Config{}, &compare.ConfigError{
			Message: "this configuration compares every table of two databases; name one as table, or use run_migration",
		}
	}
	if err := c.checkSides(file); err != nil {
		return compare.Config{}, err
	}
	return c.app.PlanTable(c.ctx, *file.Migration, table)
}
