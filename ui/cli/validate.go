package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

type rowsValidate struct {
	rowsFlags
	options app.ValidateOptions
}

func newValidateCommand() *cobra.Command {
	v := &rowsValidate{}
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "Check a comparison's configuration, without reading rows",
		GroupID: groupRows,
		Long: `Check a comparison's configuration. Without --schemas, no source is opened.
Findings go to stdout, and one line with their counts to stderr.

Exit codes:
  0  there is no error, though there may be warnings
  1  there is an error`,
		Example: "  driftline validate -c orders.yaml --schemas",
		Args:    cobra.NoArgs,
		RunE:    v.run,
	}
	v.addConfig(cmd)
	v.addOutput(cmd)
	cmd.Flags().BoolVar(&v.options.Schemas, "schemas", false,
		"also read both sides' columns, and check keys and rules against them")
	cmd.Flags().BoolVar(&v.options.AllowMissingEnv, "allow-missing-env", false,
		"warn of an unset ${NAME}, and read it as the text NAME")
	return withFlagPrefixes(cmd)
}

func (v *rowsValidate) run(cmd *cobra.Command, _ []string) error {
	v.findConfig(cmd)
	if v.verbose {
		v.options.Log = verboseLogger(cmd.ErrOrStderr())
	}
	found, err := app.New(probe.Options{}).ValidateComparison(cmd.Context(), v.config, v.options)
	if err != nil {
		return v.fail(cmd, err)
	}
	for _, fault := range found.Errors {
		fault.Message = withoutSecrets(cmd, fault.Message)
	}
	doc := console.ValidationDocument(withoutSecrets(cmd, v.config), found.Errors, found.Warnings)
	if v.asJSON {
		err = console.WriteJSON(cmd.OutOrStdout(), doc)
	} else {
		err = doc.WriteFindings(cmd.OutOrStdout())
	}
	if err != nil {
		return v.fail(cmd, err)
	}
	fmt.Fprintln(v.notes(cmd), doc.Verdict())
	if !doc.Valid {
		return exitWith(1)
	}
	return nil
}
