package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

const proposalExitCodes = `The rules go to stdout and their evidence to stderr; the configuration is not
changed. The exit code is 0 even if nothing is found, and 3 on an error.`

type rowsSuggest struct {
	rowsFlags
	options probe.SuggestOptions
}

func newSuggestCommand() *cobra.Command {
	s := &rowsSuggest{}
	cmd := &cobra.Command{
		Use:     "suggest",
		Short:   "Propose rules that would clear mismatches, and count what each clears",
		GroupID: groupRows,
		Long: `Propose a rule for each column that differs: a tolerance, trimming, ignoring
case, a datetime format, null values or a value map. Each is tried on every row.
A constant factor or offset, which no rule forgives, is named.

` + proposalExitCodes,
		Example: "  driftline suggest -c orders.yaml",
		Args:    cobra.NoArgs,
		RunE:    s.run,
	}
	s.addConfig(cmd)
	s.addOutput(cmd)
	s.addMemoryLimit(cmd)
	cmd.Flags().Float64Var(&s.options.MaxShare, "max-share", probe.DefaultMaxShare,
		"size a tolerance only for gaps within this `SHARE` of the larger value")
	return withFlagPrefixes(cmd)
}

func (s *rowsSuggest) run(cmd *cobra.Command, _ []string) error {
	if !isShare(s.options.MaxShare, 0) {
		return errors.New("--max-share must be above 0 and at most 1")
	}
	config, err := s.loadConfig(cmd)
	if err != nil {
		return s.fail(cmd, err)
	}
	opts, done := s.compareOptions(cmd)
	explanation, err := app.New(probe.Options{}).SuggestRules(cmd.Context(), config, opts, s.options)
	done()
	if err != nil {
		return s.fail(cmd, err)
	}
	if !s.asJSON {
		console.SuggestionsEvidence(s.notes(cmd), explanation)
	}
	console.ShiftsEvidence(s.notes(cmd), explanation) // the JSON has no place for them
	var rules []compare.Rule
	for _, suggestion := range explanation.Suggestions {
		rules = append(rules, suggestion.Rule)
		s.noteGoverning(cmd, suggestion.Column, suggestion.Governing,
			"the rule proposed keeps its settings, so put it first in rules")
	}
	return s.printRules(cmd, rules, console.SuggestionsDocument(explanation))
}

func isShare(n, above float64) bool { return n > above && n <= 1 }

// noteGoverning prints even under -q, since a rule pasted in the wrong place does nothing.
func (f *rowsFlags) noteGoverning(cmd *cobra.Command, column string, rule int, advice string) {
	if rule >= 0 && !f.asJSON {
		fmt.Fprintf(cmd.ErrOrStderr(), "Note: rules[%d] governs %s now; %s.\n", rule, plain.Name(column), advice)
	}
}

func (f *rowsFlags) printRules(cmd *cobra.Command, rules []compare.Rule, document any) (err error) {
	if f.asJSON {
		err = console.WriteJSON(cmd.OutOrStdout(), document)
	} else {
		_, err = fmt.Fprint(cmd.OutOrStdout(), console.RuleYAML(rules...))
	}
	if err != nil {
		return failWith(exitRowsFailed, err)
	}
	return nil
}
