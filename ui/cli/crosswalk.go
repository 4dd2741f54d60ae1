package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

type rowsCrosswalk struct {
	rowsFlags
	options probe.CrosswalkOptions
}

func newCrosswalkCommand() *cobra.Command {
	c := &rowsCrosswalk{}
	cmd := &cobra.Command{
		Use:     "crosswalk",
		Short:   "Propose value maps for text that the target calls something else",
		GroupID: groupRows,
		Long: "Propose a value_map for each text column whose values the target consistently\n" +
			"calls something else, as in M and Male.\n\n" + proposalExitCodes,
		Example: "  driftline crosswalk -c orders.yaml --min-support 20",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.addConfig(cmd)
	c.addOutput(cmd)
	c.addMemoryLimit(cmd)
	cmd.Flags().Float64Var(&c.options.MinConfidence, "min-confidence", probe.DefaultMinConfidence,
		"the `SHARE` of a source value's rows that must have one target value")
	cmd.Flags().Int64Var(&c.options.MinSupport, "min-support", probe.DefaultMinSupport, "at least `N` rows must")
	cmd.Flags().Float64Var(&c.options.SampleFraction, "sample-fraction", 1,
		"count only this `SHARE` of the rows, chosen by key")
	return withFlagPrefixes(cmd)
}

func (c *rowsCrosswalk) run(cmd *cobra.Command, _ []string) error {
	switch {
	case !isShare(c.options.MinConfidence, 0.5):
		return errors.New("--min-confidence must be above 0.5 and at most 1")
	case c.options.MinSupport < 1:
		return errors.New("--min-support must be at least 1")
	case !isShare(c.options.SampleFraction, 0):
		return errors.New("--sample-fraction must be above 0 and at most 1")
	}
	config, err := c.loadConfig(cmd)
	if err != nil {
		return c.fail(cmd, err)
	}
	opts, done := c.compareOptions(cmd)
	proposals, err := app.New(probe.Options{}).ProposeValueMaps(cmd.Context(), config, opts, c.options)
	done()
	if err != nil {
		return c.fail(cmd, err)
	}
	if !c.asJSON {
		console.ValueMapsEvidence(c.notes(cmd), proposals)
	}
	var rules []compare.Rule
	for _, proposal := range proposals {
		rules = append(rules, compare.Rule{ColumnNames: []string{proposal.Column}, ValueMap: proposal.ValueMap})
		c.noteGoverning(cmd, proposal.Column, proposal.Governing, mergeAdvice(config.Rules, proposal.Governing))
	}
	return c.printRules(cmd, rules, console.ValueMapsDocument(proposals))
}

func mergeAdvice(rules []compare.Rule, governing int) string {
	if governing >= 0 && len(rules[governing].ColumnNames) == 1 && rules[governing].Pattern == "" {
		return "rules do not merge, so put this value_map in that rule"
	}
	return "rules do not merge, so copy its settings into the rule proposed, and put that first in rules"
}
