package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

const proposalExitCodes = `The rules go to stdout and their evidence to stderr. The exit code is 0 even if
nothing is found, and 3 on an error.`

type rowsSuggest struct {
	rowsFlags
	pair    pairFlags
	keys    []string
	write   string
	table   string
	options probe.SuggestOptions
}

// sameFile is the value of --write when it names no file.
const sameFile = "the configuration"

func newSuggestCommand() *cobra.Command {
	s := &rowsSuggest{}
	cmd := &cobra.Command{
		Use:     "suggest [SOURCE TARGET]",
		Short:   "Propose rules that would clear mismatches, and count what each clears",
		GroupID: groupRows,
		Long: `Propose a rule for each column that differs: a tolerance, trimming, ignoring
case, a datetime format, null values or a value map. Each is tried on every row.
A constant factor or offset, which no rule forgives, is named.

It reads a configuration, or takes two sources and their flags as diff does.
Only --write changes a file.

` + proposalExitCodes,
		Example: `  driftline suggest old.csv new.csv
  driftline suggest old.csv new.csv --write orders.driftline.yaml
  driftline suggest -c orders.driftline.yaml --write`,
		RunE: s.run,
	}
	s.addConfig(cmd)
	s.addOutput(cmd)
	s.addMemoryLimit(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&s.keys, "key", "k", nil, "pair rows on this `COLUMN`; repeat it for a key of several")
	s.pair.addTo(cmd)
	flags.Float64Var(&s.options.MaxShare, "max-share", probe.DefaultMaxShare,
		"size a tolerance only for gaps within this `SHARE` of the larger value")
	flags.StringVar(&s.table, "table", "", "with the configuration of a whole migration, take this `TABLE`")
	flags.StringVar(&s.write, "write", "", "merge the rules into `FILE`, keeping its comments; "+
		"for two sources, a file that is not there is made")
	flags.Lookup("write").NoOptDefVal = sameFile
	return withFlagPrefixes(cmd)
}

// sides checks the arguments, and settles which file --write means.
func (s *rowsSuggest) sides(cmd *cobra.Command, args []string) ([]string, error) {
	isYAML := func(arg string) bool { return strings.HasSuffix(arg, ".yaml") || strings.HasSuffix(arg, ".yml") }
	// A flag whose value is optional takes it only after =, so here it is among the arguments.
	if i := slices.IndexFunc(args, isYAML); s.write == sameFile && len(args)%2 == 1 && i >= 0 {
		s.write = args[i]
		args = slices.Delete(args, i, i+1)
	}
	namesConfig := cmd.Flags().Changed("config")
	switch flag := firstGiven(cmd, pairFlagNames...); {
	case len(args) != 0 && len(args) != 2:
		return nil, fmt.Errorf("give two sources, or a configuration with -c, not %s", plain.Count(len(args), "argument"))
	case len(args) == 0 && flag != "":
		return nil, fmt.Errorf("--%s goes with SOURCE and TARGET; a configuration has its own settings", flag)
	case s.table != "" && (len(args) == 2 || s.write != ""):
		return nil, errors.New("--table goes with neither two sources nor --write; paste the rules under that table")
	case len(args) == 2 && namesConfig && s.write != sameFile:
		return nil, errors.New("give SOURCE and TARGET, or -c, not both")
	case len(args) == 2 && !namesConfig:
		s.config = "driftline.yaml"
	case len(args) == 0 && !namesConfig && s.write != "" && s.write != sameFile:
		s.config = s.write
	default:
		s.findConfig(cmd)
	}
	if s.write == sameFile {
		s.write = s.config
	}
	return args, nil
}

func (s *rowsSuggest) run(cmd *cobra.Command, args []string) error {
	if !isShare(s.options.MaxShare, 0) {
		return errors.New("--max-share must be above 0 and at most 1")
	}
	sides, err := s.sides(cmd, args)
	if err != nil {
		return err
	}
	pair, err := s.load(cmd, sides)
	if err != nil {
		return s.fail(cmd, err)
	}
	opts, done := s.compareOptions(cmd)
	explanation, err := app.New(probe.Options{}).SuggestRules(cmd.Context(), pair.Config, opts, s.options)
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
		if s.write == "" && len(sides) == 0 && s.table == "" {
			s.noteGoverning(cmd, suggestion.Column, suggestion.Governing,
				"the rule proposed keeps its settings, so put it first in rules")
		}
	}
	if s.write != "" {
		if err := s.writeRules(cmd, pair, len(sides) > 0, explanation.Suggestions); err != nil {
			return s.fail(cmd, &compare.ConfigError{Message: fmt.Sprintf("cannot write the rules to %s: %v", s.write, err)})
		}
	}
	return s.printRules(cmd, rules, console.SuggestionsDocument(explanation))
}

// load reads the configuration, or else two sides with their flags.
func (s *rowsSuggest) load(cmd *cobra.Command, sides []string) (pair commandPair, err error) {
	if len(sides) == 0 {
		if s.write != "" && s.write != s.config {
			return pair, &compare.ConfigError{Message: "the rules are tried on one configuration, " +
				"and fit no other; give --write no file, or copy the configuration first"}
		}
		pair.Config, err = s.loadPair(cmd)
		return pair, err
	}
	if pair, err = s.pair.locate(sides[0], sides[1]); err != nil {
		return pair, err
	}
	if pair.source.AllTables() || pair.target.AllTables() {
		return pair, &compare.ConfigError{Message: "rules are proposed for one table at a time; name it after #"}
	}
	if s.write != "" && exists(s.write) { // a new rule must keep what the file says of its column
		file, err := catalog.ReadComparison(s.write, catalog.ComparisonOptions{AllowMissingEnv: true})
		if err != nil {
			return pair, err
		}
		pair.Rules = file.Config.Rules
	}
	s.pair.applyTo(&pair.Config, s.keys)
	return pair, nil
}

// loadPair reads the configuration of one pair, or one table of a migration's.
func (s *rowsSuggest) loadPair(cmd *cobra.Command) (compare.Config, error) {
	file, err := catalog.ReadComparison(s.config, catalog.ComparisonOptions{})
	if err != nil {
		return compare.Config{}, err
	}
	s.noteWarnings(cmd, file)
	switch {
	case file.Migration == nil && s.table == "":
		return file.Config, nil
	case file.Migration == nil:
		return compare.Config{}, &compare.ConfigError{Message: "--table is for the configuration of a whole migration"}
	case s.table == "":
		return compare.Config{}, &compare.ConfigError{Message: "rules are proposed for one table at a time; name it with --table"}
	}
	return app.New(probe.Options{}).PlanTable(cmd.Context(), *file.Migration, s.table)
}

// writeRules merges suggestions into the file of --write, which it makes for two sides that have none.
func (s *rowsSuggest) writeRules(
	cmd *cobra.Command, pair commandPair, hasSides bool, suggestions []compare.Suggestion,
) (err error) {
	var draft catalog.ComparisonDraft
	switch {
	case hasSides && !exists(s.write):
		pair.RequiredColumns = nil // they only caught slips in this command line
		if draft, err = catalog.DraftComparison(s.write, pair.source, pair.target, pair.Migration); err == nil {
			draft.Text, err = catalog.MergeRules(s.write, draft.Text, suggestions)
		}
	case len(suggestions) == 0:
		return nil
	default:
		if draft.Text, err = os.ReadFile(s.write); err == nil {
			draft.Text, err = catalog.MergeRules(s.write, draft.Text, suggestions)
		}
	}
	if err == nil {
		err = app.WriteOutput(cmd.Context(), s.write, draft.Text)
	}
	if err == nil {
		s.noteDraft(cmd, s.write, draft)
	}
	return err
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
