package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/model/report"
	"driftline/ui/internal/app"
)

type dbtDiff struct {
	rowsDiff
	dbt                catalog.DBTFlags
	dir                string
	state, stateTarget string
	selected, excluded []string
	failOn             string
}

var failOnValues = []string{string(report.FailOnAny), string(report.FailOnUsed), string(report.FailOnNever)}

// notForDBT are the flags of diff that say what its sides are, or store that.
var notForDBT = []string{"source-query", "target-query", "source-option", "target-option", "save-config", "repair-sql", "views"}

func newDBTDiffCommand() *cobra.Command {
	d := &dbtDiff{}
	cmd := &cobra.Command{
		Use:   "diff --state DIR",
		Short: "Compare the models of this build with those of another, such as production's",
		Long: `Compare the rows of this build's models with those of an earlier build, whose
manifest.json is in DIR. The earlier build is the source, and this one the target.
Without --select, the modified models and all that follows them are compared.

Keys come from the project's constraints and tests, and are checked on the data.
A model that this run did not build is listed, and does not fail; but if it built
none of them, nothing can be compared, which is an error. Any other flag works
as it does for a whole migration, with a model's name for a table's.

` + rowsExitCodes,
		Example: `  driftline dbt diff --state prod
  driftline dbt diff --state prod --select orders+ --ignore loaded_at
  driftline dbt diff --state prod --state-target prod --markdown comment.md --fail-on never`,
		Args: cobra.ArbitraryArgs,
		RunE: d.run,
	}
	ofDiff := &cobra.Command{}
	d.addFlags(ofDiff)
	flags := cmd.Flags()
	flags.StringVar(&d.state, "state", "", "compare with the build whose manifest.json is in `DIR` (default $DBT_STATE)")
	flags.StringVar(&d.stateTarget, "state-target", "", "reach that build's tables through this `TARGET` of the profile")
	flags.StringArrayVarP(&d.selected, "select", "s", nil, "compare these `MODELS`, in dbt's syntax "+
		"(default state:modified+)")
	flags.StringArrayVar(&d.excluded, "exclude", nil, "leave out these `MODELS`, in dbt's syntax")
	flags.StringVar(&d.failOn, "fail-on", failOnValues[0], "exit 1 for `WHICH` differences: any, "+
		"used (all but those in columns that nothing reads) or never")
	flags.BoolVar(&d.strict, "strict", true, "also fail if a model lost a column, or some other structure")
	flags.StringVar(&d.dir, "project-dir", "", "find dbt_project.yml in `DIR`")
	flags.StringVar(&d.dbt.ProfilesDir, "profiles-dir", "", "find profiles.yml in `DIR`")
	flags.StringVar(&d.dbt.Profile, "profile", "", "use this `PROFILE` of profiles.yml")
	flags.StringVarP(&d.dbt.Target, "target", "t", "", "reach this build's tables through this `TARGET` of the profile")
	flags.StringVar(&d.dbt.TargetPath, "target-path", "", "find this build's manifest.json in `DIR`")
	flags.AddFlagSet(ofDiff.Flags()) // those that it does not have already
	for _, name := range notForDBT {
		_ = flags.MarkHidden(name)
	}
	_ = cmd.MarkFlagDirname("state")
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(failOnValues, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (d *dbtDiff) checkFlags(cmd *cobra.Command, args []string) error {
	d.state = cmp.Or(d.state, catalog.DBTVariable("STATE"))
	switch refused := firstGiven(cmd, notForDBT...); {
	case len(args) > 0 && len(d.selected) > 0 && len(d.excluded) == 0:
		d.selected = append(d.selected, args...) // as in dbt's own "--select a b"
	case len(args) > 0:
		return fmt.Errorf("%q belongs to no flag; put several models in one pair of quotes, after --select or --exclude",
			args[0])
	case refused != "" && refused != "views":
		return fmt.Errorf("--%s is not for dbt diff, whose sides are the tables that the two manifests name", refused)
	}
	switch {
	case d.state == "":
		return errors.New("name the folder that holds production's manifest.json with --state, or in DBT_STATE")
	case !slices.Contains(failOnValues, d.failOn):
		return errors.New("--fail-on must be any, used or never")
	}
	return d.rowsDiff.checkFlags(cmd)
}

func (d *dbtDiff) run(cmd *cobra.Command, args []string) error {
	if err := d.checkFlags(cmd, args); err != nil {
		return err
	}
	builds, err := app.OpenDBTBuilds(dbtProjectDir(d.dir), d.dbt, d.state, d.stateTarget)
	if err != nil {
		return d.fail(cmd, err)
	}
	migration := compare.Migration{Include: d.tables.include}
	migration.Settings = compare.DiffSettings()
	migration.InferKeys, migration.ProfileChanges = !d.pair.noKey, true
	d.applyTo(&migration.Config)

	a, release := d.app().Sharing()
	defer release()
	plan, err := a.PlanDBTDiff(cmd.Context(), app.DBTDiff{
		Builds: builds, Select: d.selected, Exclude: d.excluded, FailOn: report.FailOn(d.failOn),
		Migration: migration, Columns: d.pair.withKeys(d.keys), Filters: d.pair.filters,
	})
	if err == nil {
		plan, err = d.narrow(plan)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return d.migrateOrExplore(cmd, a, plan)
}
