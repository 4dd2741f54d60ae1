package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/ui/internal/app"
)

// pairFlags say what two sides are, and how to compare them. diff and suggest share them.
type pairFlags struct {
	columns        []app.ColumnFlag
	filters        []app.FilterFlag
	noKey          bool
	source, target sideFlags
}

type sideFlags struct {
	query   string
	options []string
}

// pairFlagNames are those of addTo, and -k.
var pairFlagNames = []string{
	"key", "no-key", "ignore", "only", "rename", "tolerance", "rule", "where", "source-where", "target-where",
	"source-query", "target-query", "source-option", "target-option",
}

// addTo needs the command to have -k already.
func (f *pairFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.noKey, "no-key", false, "compare whole rows, even if a key is declared")
	cmd.MarkFlagsMutuallyExclusive("key", "no-key")
	flags.Func("ignore", "leave out this `COLUMN`, or those of a glob such as 'load*'; repeatable",
		f.addColumn(named(app.ColumnFlag{Rule: compare.Rule{Ignore: true}})))
	flags.Func("only", "compare only the key and this `COLUMN`, or those of a glob; repeatable",
		f.addColumn(named(app.ColumnFlag{Only: true})))
	flags.Func("rename", "pair a column of the source with one of the target, as `OLD=NEW`; repeatable",
		f.addColumn(app.ParseRename))
	flags.Func("tolerance", "let numbers differ by `[COLUMN=]N`, or by N%; repeatable", f.addColumn(app.ParseTolerance))
	flags.Func("rule", "compare a column by any other rule, as `COLUMN={YAML}`; repeatable", f.addColumn(app.ParseRule))
	flags.Func("where", "compare only the rows for which this `SQL` expression is true",
		f.addFilter(compare.Source, compare.Target))
	for side, own := range map[compare.Side]*sideFlags{compare.Source: &f.source, compare.Target: &f.target} {
		name := string(side)
		flags.Func(name+"-where", "filter only the "+name+" by this `SQL` expression", f.addFilter(side))
		flags.Func(name+"-query", "take the rows of this `SQL` query as the "+name+", which names a database",
			own.setQuery)
		flags.StringArrayVar(&own.options, name+"-option", nil,
			"read the "+name+" with this option, as `KEY=VALUE`, such as 'separator=;'; repeatable")
	}
}

// errEmpty catches a variable that the shell did not have.
var errEmpty = errors.New("it is empty")

func named(flag app.ColumnFlag) func(string) (app.ColumnFlag, error) {
	return func(column string) (app.ColumnFlag, error) {
		if column == "" {
			return flag, errEmpty
		}
		flag.Column = column
		return flag, nil
	}
}

func (f *pairFlags) addColumn(parse func(string) (app.ColumnFlag, error)) func(string) error {
	return func(text string) error {
		flag, err := parse(text)
		f.columns = append(f.columns, flag)
		return err
	}
}

func (f *pairFlags) addFilter(sides ...compare.Side) func(string) error {
	return func(where string) error {
		if strings.TrimSpace(where) == "" {
			return errEmpty
		}
		f.filters = append(f.filters, app.FilterFlag{Where: where, Sides: sides})
		return nil
	}
}

func (f *sideFlags) setQuery(query string) error {
	if strings.TrimSpace(query) == "" {
		return errEmpty
	}
	f.query = query
	return nil
}

// withKeys returns the flags about columns, with those of -k first.
func (f *pairFlags) withKeys(keys []string) (columns []app.ColumnFlag) {
	for _, key := range keys {
		columns = append(columns, app.ColumnFlag{Column: key, Key: true})
	}
	return append(columns, f.columns...)
}

// A commandPair is two sides as the command line names them, and their settings.
type commandPair struct {
	source, target catalog.Locator
	// Of two single datasets, only the Config counts.
	compare.Migration
}

// locate reads the two sides, and gives them the defaults of diff.
func (f *pairFlags) locate(source, target string) (pair commandPair, _ error) {
	var sourceErr, targetErr error
	pair.source, sourceErr = catalog.ParseSide(source, f.source.query, f.source.options)
	pair.target, targetErr = catalog.ParseSide(target, f.target.query, f.target.options)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return pair, &compare.ConfigError{Message: err.Error()}
	}
	pair.Source, pair.SourceSchema = pair.source.Source(), pair.source.Schema()
	pair.Target, pair.TargetSchema = pair.target.Source(), pair.target.Schema()
	if slices.Contains(pair.Source.Paths, "-") && slices.Contains(pair.Target.Paths, "-") {
		return pair, &compare.ConfigError{
			Message: "standard input can be only one of the two sides; give the other as a file, or as <(COMMAND)",
		}
	}
	pair.Settings = compare.DiffSettings()
	pair.InferKeys = !f.noKey
	return pair, nil
}

// applyTo gives the comparison of two single datasets what the flags say.
func (f *pairFlags) applyTo(config *compare.Config, keys []string) {
	app.ApplyFlags(&config.Settings, f.withKeys(keys))
	for _, filter := range f.filters {
		filter.AddTo(*config, &config.Source.Where, &config.Target.Where)
	}
}

// firstGiven returns the first of some flags that the command line has, or "".
func firstGiven(cmd *cobra.Command, names ...string) string {
	if i := slices.IndexFunc(names, cmd.Flags().Changed); i >= 0 {
		return names[i]
	}
	return ""
}
