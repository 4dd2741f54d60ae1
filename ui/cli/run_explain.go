package cli

import (
	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/render"
)

// describe prints how a comparison would run, in place of running it.
func (r *rowsRun) describe(cmd *cobra.Command, config compare.Config) error {
	opts, done := r.compareOptions(cmd)
	execution, err := app.New(probe.Options{}).DescribeRows(cmd.Context(), config, opts)
	done()
	if err == nil && r.asJSON {
		err = render.WriteJSON(cmd.OutOrStdout(), execution)
	} else if err == nil {
		err = render.Execution(cmd.OutOrStdout(), execution)
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	return nil
}
