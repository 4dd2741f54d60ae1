package cli

import (
	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/ui/internal/output/saved"
)

// locate finds what a PATH argument holds: a saved report, or else a project.
func (f *checkFlags) locate(cmd *cobra.Command, path string) (catalog.Project, *report.Report, error) {
	if !saved.IsReport(path) {
		project, err := catalog.Discover(path)
		return project, nil, err
	}
	r, err := saved.Open(path)
	if err != nil {
		return catalog.Project{}, nil, err
	}
	if cmd.Flags().Changed("fail-on") {
		r.Policy.AllowAdded = f.options.Policy.AllowAdded
	}
	if cmd.Flags().Changed("allow-unchecked") {
		r.Policy.AllowUnchecked = f.options.Policy.AllowUnchecked
	}
	return catalog.Project{Root: path}, &r, nil
}
