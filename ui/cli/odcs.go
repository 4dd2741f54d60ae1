package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

func newODCSCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "odcs (init | adopt)",
		Short:   "Write a data contract in the open standard, or adopt drift into one",
		Long:    "Write or update a contract in the Open Data Contract Standard. `driftline check FILE` checks one.",
		GroupID: groupContracts,
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("odcs has the commands init and adopt, and no %q; `driftline check FILE` checks a contract",
					args[0])
			}
			return errors.New("odcs needs a command: init or adopt")
		},
	}
	cmd.AddCommand(newODCSInitCommand(), newODCSAdoptCommand())
	return cmd
}

func newODCSInitCommand() *cobra.Command {
	var sweep sweepFlags
	var output, name string
	var options []string
	cmd := &cobra.Command{
		Use:   "init SOURCE...",
		Short: "Write a contract from live tables",
		Long: `Write a contract that some tables on one server keep as they are now: their
columns, types and keys, and that a table with rows is not empty. It reads one
row of each table, or on BigQuery counts them, and writes no credential.
A SOURCE is as for record.

Exit codes:
  0  the contract was printed or written
  1  a source could not be read, or FILE exists`,
		Example: `  driftline odcs init orders.parquet -o orders.odcs.yaml
  driftline odcs init 'postgres://app@db/shop#public.*' -o shop.odcs.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: sweep.run(func(cmd *cobra.Command, a *app.App, args []string) error {
			if err := initODCS(cmd, a, args, options, name, output); err != nil {
				return failWith(1, err)
			}
			return nil
		}),
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write `FILE`, which must not exist, and print nothing")
	cmd.Flags().StringVar(&name, "name", "", "give the contract this `NAME` and id (default: FILE's, else the first table's)")
	cmd.Flags().StringArrayVar(&options, "option", nil,
		"read files with this option, as `KEY=VALUE`, and keep it in the contract (repeatable)")
	sweep.addTo(cmd)
	return cmd
}

func initODCS(cmd *cobra.Command, a *app.App, texts, options []string, name, output string) error {
	if _, err := os.Lstat(output); err == nil {
		return fmt.Errorf("%s exists; `driftline odcs adopt %[1]s` brings it up to date", output)
	}
	sources, skipped, err := a.ExpandSources(cmd.Context(), texts, options...)
	if err != nil {
		return err
	}
	if output != "" {
		name = cmp.Or(name, strings.Split(filepath.Base(output), ".")[0])
	}
	text, err := a.NewODCS(cmd.Context(), name, sources)
	if err != nil && strings.Contains(err.Error(), "set the option ") {
		return fmt.Errorf("%w; give an option as --option KEY=VALUE", err)
	} else if err != nil {
		return err
	}
	note := func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), plain.Escape(fmt.Sprintf(format, args...)))
	}
	for _, table := range skipped {
		note("Warning: %s is left out: %s", table.Name, table.Fault.Message)
	}
	for line := range strings.Lines(string(text)) {
		if warning, isOne := strings.CutPrefix(line, app.ODCSWarning); isOne {
			note("Warning: %s", strings.TrimSpace(warning))
		}
	}
	if output == "" {
		_, err = cmd.OutOrStdout().Write(text)
	} else if err = app.WriteOutput(cmd.Context(), output, text); err == nil {
		note("Wrote %s, with %s. Check it with: driftline check --rows %[1]s", output,
			plain.Count(len(sources), "table"))
	}
	if unset := unsetCredentials(sources[0].Connection); len(unset) > 0 && err == nil {
		note("A contract holds no credentials, so set %s to check it.", strings.Join(unset, " and "))
	}
	return err
}

func unsetCredentials(connection model.Connection) []string {
	names := slices.Sorted(maps.Keys(catalog.ODCSCredentials(connection)))
	return slices.DeleteFunc(names, func(name string) bool { return os.Getenv(name) != "" })
}

func addServerFlag(cmd *cobra.Command, server *string) {
	cmd.Flags().StringVar(server, "server", "", "use the server of this `NAME`, or environment, in each data contract")
}

func newODCSAdoptCommand() *cobra.Command {
	var sweep sweepFlags
	var project catalog.Project
	var write bool
	cmd := &cobra.Command{
		Use:   "adopt FILE [TABLE...]",
		Short: "Make a contract declare the columns that its tables have now",
		Long: `Add, retype and remove a contract's properties so that they match the live
columns. Comments and every other line stay as they are, and no rule's bound
changes. It prints the edit as a diff, and makes it only with --write.

Exit codes:
  0  the diff has all the drift in the columns, or there is none
  1  the contract could not be read or written
  2  something is left for you to edit or look at, as stderr says`,
		Example: `  driftline odcs adopt orders.odcs.yaml
  driftline odcs adopt shop.odcs.yaml orders --server prod --write`,
		Args: cobra.MinimumNArgs(1),
		RunE: sweep.run(func(cmd *cobra.Command, a *app.App, args []string) error {
			edit, notes, err := a.AdoptODCS(cmd.Context(), project, args[0], args[1:]...)
			if err == nil && write && !edit.IsEmpty() {
				file, _ := filepath.EvalSymlinks(args[0]) // it has just been read
				_, err = app.ApplyEdit(cmd.Context(), catalog.Project{Root: filepath.Dir(file)}, edit)
			}
			if err != nil {
				return failWith(1, err)
			}
			fmt.Fprint(cmd.OutOrStdout(), plain.EscapeLines(edit.Diff()))
			for _, note := range notes {
				fmt.Fprintln(cmd.ErrOrStderr(), "Note:", plain.Escape(note))
			}
			fmt.Fprintln(cmd.ErrOrStderr(), adoptionOutcome(edit, write))
			return exitWith(2 * min(len(notes), 1))
		}),
	}
	cmd.Flags().BoolVar(&write, "write", false, "make the edit")
	addServerFlag(cmd, &project.Server)
	sweep.addTo(cmd)
	return cmd
}

func adoptionOutcome(edit catalog.Edit, written bool) string {
	switch {
	case edit.IsEmpty():
		return "There is nothing to write."
	case written:
		return "Updated " + plain.Escape(edit[0].Path) + "."
	}
	return "Nothing was written. Add --write to make this edit."
}

// leaveUnaskedODCS keeps data contracts out of a check that has other things to check, so that a passing job stays so.
func (f *checkFlags) leaveUnaskedODCS(cmd *cobra.Command, project *catalog.Project) {
	others := len(project.Catalogs) + len(project.Contracts) + len(project.Comparisons) + len(project.DBT)
	if f.asksForODCS() || others == 0 || len(project.ODCS) == 0 {
		return
	}
	note := "Note: %s is not checked; --with odcs adds it.\n"
	if len(project.ODCS) > 1 {
		note = "Note: %s are not checked; --with odcs adds them.\n"
	}
	fmt.Fprintf(cmd.ErrOrStderr(), note, plain.Escape(strings.Join(project.ODCS, ", ")))
	project.ODCS = nil
}

func (f *checkFlags) asksForODCS() bool { return slices.Contains(f.with, "odcs") || f.server != "" }
