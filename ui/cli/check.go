package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"driftline/model/report"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/saved"
)

const checkExitCodes = `Exit codes:
  0  everything that was checked is as expected
  1  the check could not start, or found nothing to check
  2  something was unreachable, unreadable or unchecked
  3  drift, at any depth`

// checkFlags are those of check, which the explorer and demo take for when they have no terminal.
type checkFlags struct {
	sweep   sweepFlags
	rows    rowsFlags // for its --memory-limit and progress
	reports reportFlags
	options app.CheckOptions
	asJSON  bool

	dbt     dbtProjectFlags
	with    []string
	onlyDBT bool
	server  string
}

func (f *checkFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON document, which the explorer can open later")
	flags.BoolVar(&f.options.Rows, "rows", false, "run the row comparisons too, which read whole datasets, "+
		"the rules of data contracts, and the freshness of dbt's sources")
	f.options.KeepRows = 1000
	flags.Var((*rowCount)(&f.options.KeepRows), "keep-rows",
		"keep the first `N` differing rows of each comparison in the report; 0 keeps no value")
	flags.Var((*failOn)(&f.options.Policy), "fail-on", "fail on this `KIND` of drift: any; breaking, which lets added columns "+
		"pass; used, which also lets wider types and unread columns pass; or never")
	flags.BoolVar(&f.options.Policy.AllowUnchecked, "allow-unchecked", false,
		"let a source pass that has no safe probe")
	_ = cmd.RegisterFlagCompletionFunc("fail-on",
		cobra.FixedCompletions([]string{"any", "breaking", "used", "never"}, cobra.ShellCompDirectiveNoFileComp))
	flags.StringSliceVar(&f.with, "with", nil, "check this `KIND` of project too, beside all else that is found: "+
		"dbt, odcs or both")
	addServerFlag(cmd, &f.server)
	f.dbt.addTo(cmd)
	f.rows.addMemoryLimit(cmd)
	f.sweep.addTo(cmd)
	f.reports.addTo(cmd)
}

// failOn is the flag that sets which drift passes.
type failOn report.Policy

func (f *failOn) Type() string { return "string" }

func (f *failOn) String() string {
	switch {
	case f.NeverFail:
		return "never"
	case f.OnlyUsed:
		return "used"
	case f.AllowAdded:
		return "breaking"
	}
	return "any"
}

func (f *failOn) Set(text string) error {
	f.AllowAdded, f.OnlyUsed, f.NeverFail = text == "breaking", text == "used", text == "never"
	if text != f.String() {
		return errors.New("want any, breaking, used or never")
	}
	return nil
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:     "check [PATH]",
		Short:   "Check a whole project, with one report and one exit code",
		GroupID: groupProject,
		Long: `Check every catalog and sqlload.toml at PATH, and with --rows every
driftline.yaml, NAME.driftline.yaml and veridelta*.yaml. PATH is a project's
folder, one of those files, or a saved report to print again. A dbt project or a
data contract (*.odcs.yaml) is checked if PATH names it, if there is nothing
else, or under --with dbt,odcs.

With --watch it prints the first result and then each change of verdict, until
it is interrupted. With --json too, each of those is one object on one line.

` + checkExitCodes,
		Example: `  driftline check
  driftline check --rows --fail-on breaking --json > report.json
  driftline check --watch 5m >> drift.log`,
		Args: cobra.MaximumNArgs(1),
	}
	flags.runChecks(cmd, pathArgument)
	flags.addTo(cmd)
	return cmd
}

func pathArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// check prints the report on what is at path, and ends with its exit code.
func (f *checkFlags) check(cmd *cobra.Command, a *app.App, path string) error {
	r, err := f.reportOn(cmd, a, path)
	if err != nil {
		return failWith(1, err)
	}
	if f.asJSON {
		err = saved.Write(cmd.OutOrStdout(), r)
	} else {
		err = console.CheckText(cmd.OutOrStdout(), r)
	}
	if _, filesErr := f.reports.write(cmd, r); filesErr != nil || err != nil {
		return failWith(1, cmp.Or(filesErr, err))
	}
	return exitWith(r.ExitCode())
}

func (f *checkFlags) reportOn(cmd *cobra.Command, a *app.App, path string) (report.Report, error) {
	project, opened, err := f.locate(cmd, path)
	switch {
	case err != nil:
		return report.Report{}, err
	case opened != nil:
		return *opened, nil
	case f.options.Rows:
		var done func()
		f.options.Compare, done = f.rows.compareOptions(cmd)
		defer done()
	}
	f.leaveUnaskedODCS(cmd, &project)
	f.leaveUnaskedDBT(cmd, &project)
	noteUnversioned(cmd, project)
	return a.Check(cmd.Context(), project, f.options)
}
