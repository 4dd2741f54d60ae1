package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// catalogFlags choose a catalog as xorq's do.
type catalogFlags struct{ path, name string }

func (f *catalogFlags) addTo(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVarP(&f.path, "path", "p", "", "use the catalog in `DIR` (default: "+
		"./.driftline if it exists, else xorq's default)")
	cmd.PersistentFlags().StringVarP(&f.name, "name", "n", "", "use the catalog that xorq knows as `NAME`")
	_ = cmd.MarkPersistentFlagDirname("path")
}

func (f *catalogFlags) open() (*catalog.Catalog, error) {
	switch {
	case f.path != "" && f.name != "":
		return nil, errors.New("--name and --path each choose a catalog; give only one")
	case f.path != "":
		return catalog.Open(f.path)
	}
	if _, err := os.Stat(catalog.OwnFolder); err == nil && f.name == "" {
		return catalog.Open(catalog.OwnFolder)
	}
	dir, err := catalog.XorqDir(f.name)
	if err != nil {
		return nil, err
	}
	return catalog.Open(dir)
}

// completeNames offers the names in the chosen catalog that are not on the line yet.
func (f *catalogFlags) completeNames(
	_ *cobra.Command, args []string, prefix string,
) ([]string, cobra.ShellCompDirective) {
	cat, err := f.open()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(cat.AllNames(), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || slices.Contains(args, name) || plain.Escape(name) != name
	}), cobra.ShellCompDirectiveNoFileComp
}

// newCatalogCommand lets xorq's spelling work: catalog -p DIR check-sources.
func newCatalogCommand() *cobra.Command {
	var where catalogFlags
	cmd := &cobra.Command{
		Use:     "catalog [-p DIR | -n NAME] check-sources",
		Short:   "check-sources, as xorq spells it",
		GroupID: groupSources,
		Args:    cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("check-sources is the one catalog command that driftline has; the others need xorq")
		},
	}
	where.addTo(cmd)
	cmd.PersistentFlags().Bool("no-init", false, "") // xorq's, and always so here
	_ = cmd.PersistentFlags().MarkHidden("no-init")
	cmd.AddCommand(checkSourcesIn(&where))
	return cmd
}

func newCheckSourcesCommand() *cobra.Command {
	var where catalogFlags
	cmd := checkSourcesIn(&where)
	cmd.GroupID = groupSources
	where.addTo(cmd)
	return cmd
}

type checkSources struct {
	where       *catalogFlags
	sweep       sweepFlags
	all, asJSON bool
}

func checkSourcesIn(where *catalogFlags) *cobra.Command {
	c := &checkSources{where: where}
	cmd := &cobra.Command{
		Use:   "check-sources (NAME... | --all)",
		Short: "Compare the schemas that entries recorded with their sources now",
		Long: `Compare the schemas that catalog entries recorded with their sources now.
A NAME is an entry's alias or hash. The catalog is xorq's or driftline's own.

Exit codes:
  0  every source that was checked is equal
  1  the check could not start: no such catalog or entry
  2  a source was unreachable, or an entry unreadable
  3  a source changed, or its table or file is gone`,
		Example: `  driftline check-sources --all
  driftline check-sources -p ./catalog orders audit --json`,
		ValidArgsFunction: where.completeNames,
		RunE:              c.sweep.run(c.run),
	}
	cmd.Flags().BoolVar(&c.all, "all", false, "check every entry")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print one JSON document, once every probe has ended")
	c.sweep.addTo(cmd)
	return cmd
}

func (c *checkSources) run(cmd *cobra.Command, a *app.App, names []string) error {
	switch {
	case c.all && len(names) > 0:
		return errors.New("give names or --all, not both")
	case !c.all && len(names) == 0:
		return errors.New("Missing argument 'NAMES...'.") //nolint:staticcheck // xorq's words
	}
	cat, names, err := c.resolve(names)
	if err != nil {
		return failWith(1, err)
	}

	text := console.NewSourcesStream(cmd.OutOrStdout())
	progress := text.Advance
	if c.asJSON {
		progress = nil
	}
	checked, err := a.CheckEntries(cmd.Context(), app.LoadEntries(cmd.Context(), cat, names), progress)
	switch {
	case err != nil:
	case c.asJSON:
		err = console.WriteSourcesJSON(cmd.OutOrStdout(), checked)
	default:
		err = text.Finish(checked)
	}
	if err != nil {
		return failWith(1, err)
	}
	return exitWith(model.WorstVerdict(checked).ExitCode())
}

// resolve opens the catalog and finds every name, dropping repeats, before anything is printed.
func (c *checkSources) resolve(words []string) (cat *catalog.Catalog, names []string, err error) {
	if cat, err = c.where.open(); err != nil {
		return nil, nil, err
	}
	if c.all {
		if names = cat.Names(); len(names) == 0 {
			return nil, nil, fmt.Errorf("%s has no entries, so there is nothing to check", cat.Dir())
		}
	}
	seen := make(map[string]bool, len(words))
	for _, word := range words {
		if err := cat.Find(word); err != nil {
			return nil, nil, err
		}
		if !seen[word] {
			seen[word] = true
			names = append(names, word)
		}
	}
	return cat, names, nil
}
