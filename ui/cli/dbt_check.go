package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

func newDBTCheckCommand() *cobra.Command {
	flags := checkFlags{onlyDBT: true}
	var dir string
	cmd := &cobra.Command{
		Use:   "check [PATH]",
		Short: "Find the tables that drifted from dbt's catalog, and who is hit",
		Long: `Compare each source, seed, snapshot and model with target/catalog.json and with
the columns that the project declares, and follow each change to the models and
exposures that it reaches. With --rows, check the sources' freshness too.

` + checkExitCodes,
		Example: `  dbt docs generate && driftline dbt check
  driftline dbt check --select source:shop+ --fail-on used`,
		Args: cobra.MaximumNArgs(1),
	}
	flags.runChecks(cmd, func(args []string) string {
		if len(args) == 0 {
			return dbtProjectDir(dir)
		}
		return args[0]
	})
	cmd.Flags().StringVar(&dir, "project-dir", "", "use the dbt project at `DIR`, if there is no PATH")
	flags.addTo(cmd)
	_ = cmd.Flags().MarkHidden("with")
	return cmd
}

func newDBTYAMLCommand() *cobra.Command {
	var flags dbtProjectFlags
	var sweep sweepFlags
	var dir string
	cmd := &cobra.Command{
		Use:   "yaml [SELECTOR...]",
		Short: "Print the YAML that would declare the columns of live tables",
		Long: `Print each selected table's live columns with their data_type, in the form of
dbt's properties files. No file is changed.

Exit codes:
  0  the YAML was printed
  1  a table could not be read, and nothing was printed`,
		Example: `  driftline dbt yaml customers
  driftline dbt yaml source:shop`,
		RunE: sweep.run(func(cmd *cobra.Command, a *app.App, args []string) error {
			project, err := flags.one(dbtProjectDir(dir), args)
			if err != nil {
				return failWith(1, err)
			}
			text, err := a.DeclareDBT(cmd.Context(), project, project.DBT[0])
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), plain.EscapeLines(text))
			}
			if err != nil {
				return failWith(1, err)
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&dir, "project-dir", "", "use the dbt project at `DIR`")
	flags.addTo(cmd)
	sweep.addTo(cmd)
	return cmd
}

func dbtProjectDir(flag string) string { return cmp.Or(flag, catalog.DBTVariable("PROJECT_DIR"), ".") }

// dbtProjectFlags are dbt's own, for the commands that check one build.
type dbtProjectFlags struct{ options catalog.DBTOptions }

func (f *dbtProjectFlags) addTo(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVarP(&o.Target, "target", "t", "", "connect through the dbt target `NAME` (default: dbt's)")
	flags.StringVar(&o.Profile, "profile", "", "use the dbt profile `NAME` (default: the project's)")
	flags.StringVar(&o.ProfilesDir, "profiles-dir", "", "read dbt's profiles.yml in `DIR` (default: as dbt does)")
	flags.StringVar(&o.TargetPath, "target-path", "", "read dbt's artifacts in `DIR` (default: the project's)")
	flags.StringArrayVarP(&o.Select, "select", "s", nil, "take the dbt nodes of `SELECTOR`, such as orders+ or tag:daily")
	flags.StringArrayVar(&o.Exclude, "exclude", nil, "leave out the dbt nodes of `SELECTOR`")
	flags.StringVar(&o.State, "state", "", "select state:modified against the manifest.json in `DIR`")
}

func (f *dbtProjectFlags) given() bool {
	o := f.options
	return o.DBTFlags != catalog.DBTFlags{} || o.State != "" || len(o.Select)+len(o.Exclude) > 0
}

// applyTo gives a project the options. A PATH that named dbt's artifacts keeps its say.
func (f *dbtProjectFlags) applyTo(project *catalog.Project) {
	named := project.DBTOptions.TargetPath
	project.DBTOptions = f.options
	if named != "" {
		project.DBTOptions.TargetPath = named
	}
}

// one finds the one dbt project at path, narrowed by some more selectors.
func (f *dbtProjectFlags) one(path string, selectors []string) (catalog.Project, error) {
	project, err := catalog.DiscoverDBT(path)
	switch {
	case err != nil:
		return project, err
	case len(project.DBT) == 0:
		return project, errNoDBT(path)
	case len(project.DBT) > 1:
		return project, fmt.Errorf("there are several dbt projects; run this in the folder of one: %s",
			strings.Join(project.DBT, ", "))
	}
	f.applyTo(&project)
	project.DBTOptions.Select = append(project.DBTOptions.Select, selectors...)
	return project, nil
}

func errNoDBT(path string) error {
	return fmt.Errorf("there is no dbt project at %q: no dbt_project.yml is there", path)
}
