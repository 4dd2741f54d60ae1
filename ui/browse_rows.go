package ui

import (
	"context"
	"errors"
	"path/filepath"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/ui/internal/app"
)

// startComparison does what diff does with two locators, and shows the result in the Rows view.
func (p *browsePage) startComparison(sourceText, targetText string, key keyChoice) {
	e := p.e
	e.await(e.ctx, "Compare", "listing the tables", func(ctx context.Context) (func(), error) {
		source, sourceErr := catalog.ParseLocator(sourceText)
		target, targetErr := catalog.ParseLocator(targetText)
		if err := errors.Join(sourceErr, targetErr); err != nil {
			return nil, err
		}
		settings := compare.Migration{SourceSchema: source.Schema(), TargetSchema: target.Schema()}
		settings.Source, settings.Target, settings.Settings = source.Source(), target.Source(), compare.DiffSettings()
		settings.PrimaryKeys, settings.InferKeys = key.columns, !key.none
		command := &app.CommandComparison{Source: source, Target: target, Settings: settings}
		if !source.AllTables() {
			name := settings.Target.Name()
			given := &app.NamedComparison{Name: name, Config: settings.Config, Options: e.opts.Compare}
			return func() {
				listed := app.ComparisonOf(given.Name, given.Config)
				e.rows.add(&comparison{Comparison: listed, label: given.Name, given: given}, command)
			}, nil
		}
		plan, err := e.opts.App.PlanMigration(ctx, settings)
		return func() {
			m := e.plannedMigration(plan)
			m.fixed = true
			e.rows.add(m.overview(""), command)
		}, err
	})
}

// add lists a comparison or a migration that no file holds, goes to it, and starts it.
func (p *rowsPage) add(c *comparison, command *app.CommandComparison) {
	c.command = command
	p.top = append(p.top, c)
	p.sort()
	p.list.SetFilter("")
	p.goTo(c)
	p.opened = c.whole == nil
	p.start(func(other *comparison) bool { return other == c || c.sumsUp(other) })
}

// standsFor reports whether c is the row of a comparison's file: read from it, or saved as it.
func (c *comparison) standsFor(path string) bool {
	return c.Path == path || c.tuning.savedAs != "" && filepath.Clean(c.tuning.savedAs) == filepath.Clean(path)
}
