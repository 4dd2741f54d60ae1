package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

type record struct {
	where       catalogFlags
	sweep       sweepFlags
	update, all bool
	dbt         dbtProjectFlags
	pinsDBT     bool

	constraints, newTables bool
}

func newRecordCommand() *cobra.Command {
	r := &record{}
	cmd := &cobra.Command{
		Use:     "record NAME SOURCE...",
		Short:   "Record the schemas that sources have now, or accept their drift",
		GroupID: groupSources,
		Long: `Write the schemas that sources have now to .driftline/NAME.yaml, for
check to compare against later.

A SOURCE is a file, folder, glob or URL, with #table for a database, or #* for
all its tables. Give a password as a ${VARIABLE}, in single quotes.

--constraints also keeps each table's keys, checks, defaults, indexes and
triggers. --new-tables remembers each #*, so that a new table is drift.

--update records an entry again and shows what changed. Sources named with it
replace those of the entry.

--dbt writes the schemas of a dbt project's sources to driftline-sources.yml,
which the next dbt docs generate does not overwrite.

Exit codes:
  0  the entry is as its sources are now
  1  a source could not be read, and nothing was written`,
		Example: `  driftline record orders shop.sqlite#orders rates.csv
  driftline record shop 'postgres://app:${DB_PASSWORD}@db/shop#*'
  driftline record --update orders
  driftline record --dbt`,
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return r.where.completeNames(cmd, args, prefix)
		},
		RunE: r.sweep.run(r.run),
	}
	cmd.Flags().StringVarP(&r.where.path, "path", "p", ".", "keep the entry in the project at `DIR`")
	cmd.Flags().BoolVar(&r.update, "update", false, "accept drift: record an existing entry again")
	cmd.Flags().BoolVar(&r.all, "all", false, "with --update, every entry")
	cmd.Flags().BoolVar(&r.constraints, "constraints", false, "also keep each table's constraints, such as its keys")
	cmd.Flags().BoolVar(&r.newTables, "new-tables", false, "remember each #*, so that a new table is drift")
	cmd.Flags().BoolVar(&r.pinsDBT, "dbt", false, "pin the sources of a dbt project; the arguments are selectors")
	cmd.MarkFlagsMutuallyExclusive("dbt", "constraints")
	cmd.MarkFlagsMutuallyExclusive("dbt", "new-tables")
	r.dbt.addTo(cmd)
	r.sweep.addTo(cmd)
	return cmd
}

func (r *record) run(cmd *cobra.Command, a *app.App, args []string) error {
	var names, sources []string
	switch {
	case r.pinsDBT:
		return r.pinDBT(cmd, a, args)
	case r.dbt.given():
		return errors.New("dbt's flags go with --dbt")
	case r.all && (!r.update || len(args) > 0):
		return errors.New("--all goes with --update, and takes no name")
	case r.all:
		var err error
		if names, err = r.everyName(); err != nil {
			return failWith(1, err)
		}
	case len(args) == 0, len(args) == 1 && !r.update:
		return errors.New("give the entry a name, then its sources, as in: driftline record orders shop.sqlite#orders")
	default:
		names, sources = args[:1], args[1:]
	}
	var failures []error
	for _, name := range names {
		recorded, err := a.Record(cmd.Context(), app.RecordRequest{
			Project: r.where.path,
			Name:    name,
			Sources: sources,
			Update:  r.update,

			Constraints: r.constraints,
			NewTables:   r.newTables,
		})
		if err == nil {
			err = console.RecordText(cmd.OutOrStdout(), recorded)
		}
		// a xorq catalog refuses each entry alike
		if err != nil && (len(failures) == 0 || err.Error() != failures[0].Error()) {
			failures = append(failures, err)
		}
	}
	if err := errors.Join(failures...); err != nil {
		return failWith(1, err)
	}
	return nil
}

func (r *record) pinDBT(cmd *cobra.Command, a *app.App, selectors []string) error {
	project, err := r.dbt.one(r.where.path, selectors)
	if err != nil {
		return failWith(1, err)
	}
	recorded, err := a.PinDBT(cmd.Context(), project, project.DBT[0], r.update)
	if err == nil {
		err = console.RecordText(cmd.OutOrStdout(), recorded)
	}
	if err != nil {
		return failWith(1, err)
	}
	return nil
}

func (r *record) everyName() ([]string, error) {
	cat, err := r.where.open()
	if err != nil {
		return nil, err
	}
	if len(cat.Names()) == 0 {
		return nil, fmt.Errorf("%s has no entries", cat.Dir())
	}
	return cat.Names(), nil
}
