package app

import (
	"context"
	"fmt"

	"driftline/model/compare"
)

// checkTableRules checks the rules and filters of a migration's tables, without opening a source.
func (v *Validation) checkTableRules(migration compare.Migration) {
	for _, table := range migration.Tables {
		config := migration.Config
		config.Rules = table.Rules
		config.Source.Where, config.Target.Where = table.SourceWhere, table.TargetWhere
		v.checkRules(config, "tables", table.Name)
	}
}

// checkTables pairs a migration's tables, and checks each one's settings against its columns.
func (a *App) checkTables(ctx context.Context, v *Validation, opts ValidateOptions) {
	a, release := a.Sharing()
	defer release()
	plan, err := a.PlanMigration(ctx, *v.file.Migration)
	if err != nil {
		v.fail(err)
		return
	}
	for _, name := range plan.Scope.SourceOnly {
		v.warn(fmt.Sprintf("only the source has the table %q", name))
	}
	for _, name := range plan.Scope.TargetOnly {
		v.warn(fmt.Sprintf("only the target has the table %q", name))
	}
	for _, pair := range plan.Pairs {
		if _, err := a.prober.PlanComparison(ctx, pair.Config); err != nil {
			v.fail(configErrorf("the table %q: %v", pair.Name, opts.shown(err)))
		}
	}
}
