package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/saved"
)

func newSchemaCommand() *cobra.Command {
	known := append(console.RowsSchemaNames(), "migration", "baseline", "check")
	names := strings.Join(known, ", ")
	return withFlagPrefixes(&cobra.Command{
		Use:     "schema [NAME]",
		Short:   "Print the JSON Schema of a configuration, or of a JSON output",
		GroupID: groupRows,
		Long: "Print the JSON Schema of a comparison's configuration, for editors. It takes\n" +
			"both driftline's own file and Veridelta's.\n" +
			"With NAME, print that of an output: " + names + ".",
		Example:   "  driftline schema > veridelta.schema.json\n  driftline schema run",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: known,
		RunE: func(cmd *cobra.Command, args []string) error {
			var schema any
			switch {
			case len(args) == 0:
				schema = catalog.ComparisonSchema()
			case !slices.Contains(known, args[0]):
				return fmt.Errorf("%q has no schema; these do: %s", args[0], names)
			case args[0] == "baseline":
				schema = catalog.BaselineSchema()
			case args[0] == "check":
				schema = saved.Schema()
			case args[0] == "migration":
				schema = saved.MigrationSchema()
			default:
				schema = console.RowsSchema(args[0])
			}
			if err := console.WriteJSON(cmd.OutOrStdout(), schema); err != nil {
				return failWith(exitRowsFailed, err)
			}
			return nil
		},
	})
}
