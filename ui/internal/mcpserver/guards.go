package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
)

// refuse words a guard's answer. Only the person who started the server can lift one.
func refuse(format string, args ...any) error {
	return &compare.ConfigError{
		Message: fmt.Sprintf(format, args...) + "; only the person who starts it can change that",
	}
}

func (c *call) checkPath(path string) error {
	if probe.CheckConfined(c.ctx, path) != nil {
		return refuse("%s is outside this server's --root folders (%s)", path, strings.Join(c.Roots, ", "))
	}
	return nil
}

// admit checks a file of the project, notes its variables, and returns its absolute path.
func (c *call) admit(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		err = c.checkPath(absolute)
	}
	if err == nil {
		c.mask.addVariablesOf(absolute)
	}
	return absolute, err
}

// checkSource refuses early, and by name, most of what the confined context would refuse later.
func (c *call) checkSource(source model.Source) error {
	if source.Query != "" && !c.AllowQueries {
		return refuse("a source is a query, which runs as written, and this server was started without --allow-queries")
	}
	if err := c.checkFilter(source.Where); err != nil {
		return err
	}
	if slices.Contains(source.Paths, "-") {
		return &compare.ConfigError{Message: "standard input carries this server's requests, so it cannot be a source"}
	}
	var paths []string
	database := source.Connection.Params["database"]
	switch {
	case source.Connection.Engine == model.Files && source.Connection.Server() == "":
		paths = source.Paths
	case source.Connection.Engine.Traits().IsFile:
		paths = []string{database}
	}
	for _, path := range paths {
		if err := c.checkPath(path); err != nil {
			return err
		}
	}
	return nil
}

// checkFilter treats a filter as a query, since its subqueries can read whatever one can.
func (c *call) checkFilter(where string) error {
	if where != "" && !c.AllowQueries {
		return refuse("a filter is SQL, which runs as written, and this server was started without --allow-queries")
	}
	return nil
}

// checkSides checks all that a configuration would read.
func (c *call) checkSides(file catalog.ComparisonFile) error {
	err := cmp.Or(c.checkSource(file.Config.Source), c.checkSource(file.Config.Target))
	if file.Migration != nil {
		for _, table := range file.Migration.Tables {
			err = cmp.Or(err, c.checkFilter(table.SourceWhere+table.TargetWhere))
		}
	}
	return err
}

func (c *call) readConfig(path string) (catalog.ComparisonFile, error) {
	path, err := c.admit(path)
	if err != nil {
		return catalog.ComparisonFile{}, err
	}
	return catalog.ReadComparison(path, catalog.ComparisonOptions{})
}

func (c *call) loadConfig(args pairArgs) (compare.Config, error) {
	file, err := c.readConfig(args.Path)
	if err != nil {
		return compare.Config{}, err
	}
	return c.tableOf(file, args.Table)
}

// comparable loads a configuration whose sides may both be read.
func (c *call) comparable(args pairArgs) (compare.Config, error) {
	config, err := c.loadConfig(args)
	for _, side := range []model.Source{config.Source, config.Target} {
		if err == nil {
			err = c.checkSource(side)
		}
	}
	return config, err
}

// failure words an error as "Type: message".
func (c *call) failure(err error) error {
	failure := app.FailureWithoutValues(err)
	if c.AllowRowValues {
		failure = app.FailureOf(err)
	}
	return errors.New(failure.Type + ": " + c.mask.text(failure.Message))
}
