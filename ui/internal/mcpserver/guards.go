package mcpserver

import (
	"errors"
	"fmt"
	"path/filepath"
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

func (c *call) loadConfig(path string) (compare.Config, error) {
	path, err := c.admit(path)
	if err != nil {
		return compare.Config{}, err
	}
	return catalog.LoadComparison(path)
}

// comparable loads a configuration whose sides may both be read.
func (c *call) comparable(path string) (compare.Config, error) {
	config, err := c.loadConfig(path)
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
