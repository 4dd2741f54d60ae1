package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/output/saved"
)

// locate finds what a PATH argument holds: a saved report, or else a project.
func (f *checkFlags) locate(cmd *cobra.Command, path string) (catalog.Project, *report.Report, error) {
	if !saved.IsReport(path) || catalog.IsDBTArtifact(path) || catalog.IsODCS(path) {
		project, err := f.discover(path)
		return project, nil, err
	}
	r, err := saved.Open(path)
	if err != nil {
		return catalog.Project{}, nil, err
	}
	if cmd.Flags().Changed("fail-on") {
		_ = (*failOn)(&r.Policy).Set((*failOn)(&f.options.Policy).String()) // it was valid once
	}
	if cmd.Flags().Changed("allow-unchecked") {
		r.Policy.AllowUnchecked = f.options.Policy.AllowUnchecked
	}
	return catalog.Project{Root: path}, &r, nil
}

func (f *checkFlags) discover(path string) (catalog.Project, error) {
	for _, kind := range f.with {
		if kind != "dbt" && kind != "odcs" {
			return catalog.Project{}, fmt.Errorf("--with takes dbt and odcs, not %q", kind)
		}
	}
	discover := catalog.Discover
	if f.onlyDBT {
		discover = catalog.DiscoverDBT
	}
	project, err := discover(path)
	switch {
	case err != nil && len(f.dbt.options.Select) > 0:
		return project, fmt.Errorf("%w; put several selectors in one pair of quotes, as in --select 'a b'", err)
	case err == nil && len(project.DBT) == 0 && f.asksForDBT():
		return project, errNoDBT(path)
	case err == nil && len(project.ODCS) == 0 && f.asksForODCS():
		return project, fmt.Errorf("%s holds no data contract, such as orders.odcs.yaml", path)
	}
	project.Server = f.server
	f.dbt.applyTo(&project)
	return project, err
}

func (f *checkFlags) asksForDBT() bool {
	return f.onlyDBT || slices.Contains(f.with, "dbt") || f.dbt.given()
}

// leaveUnaskedDBT keeps a dbt project out of a check that has other things to check, so that a passing job stays so.
// Pinning its sources is asking for it.
func (f *checkFlags) leaveUnaskedDBT(cmd *cobra.Command, project *catalog.Project) {
	if f.asksForDBT() || len(project.Catalogs)+len(project.Contracts)+len(project.Comparisons) == 0 {
		return
	}
	left := slices.DeleteFunc(slices.Clone(project.DBT), catalog.HasDBTPins)
	project.DBT = slices.DeleteFunc(project.DBT, func(path string) bool { return slices.Contains(left, path) })
	if len(left) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: %s is not checked; --with dbt adds it.\n",
			plain.Escape(strings.Join(left, ", ")))
	}
}

// noteUnversioned names the files that were left alone, in case one is a comparison that lacks its first line.
func noteUnversioned(cmd *cobra.Command, project catalog.Project) {
	for _, path := range project.Unversioned {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: %s is not checked; if it is a comparison, start it with version: 1.\n",
			plain.Escape(path))
	}
}
