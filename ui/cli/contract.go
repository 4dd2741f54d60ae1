package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/contract"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

const contractHelp = `
A SELECTOR is a source's name, a table's name in the warehouse (app__orders or
raw.app__orders) or its key (public.orders). With none, every table is compared.

Exit codes:
  0  no finding and no problem%s
  1  a finding, a problem, or a file that cannot be used
  2  a bad command line`

func newContractCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "contract (diff | generate)",
		Short:   "Compare the columns that sqlload.toml declares with the live tables",
		GroupID: groupContracts,
		Args:    cobra.ArbitraryArgs,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("contract has the commands diff and generate, and no %q", args[0])
			}
			return errors.New("contract needs a command: diff or generate")
		},
	}
	diff, generate := &contractRun{}, &contractRun{options: contract.Options{Propose: true}}
	diffCommand := diff.command(&cobra.Command{
		Use:   "diff [SELECTOR...]",
		Short: "Report where live tables differ from their declared columns",
		Long: "Report where live tables differ from their declared columns. No rows are read.\n" +
			fmt.Sprintf(contractHelp, ""),
		Example: `  driftline contract diff
  driftline contract diff app --exclude app__events --from prod --json`,
	})
	generateCommand := generate.command(&cobra.Command{
		Use:   "generate [SELECTOR...]",
		Short: "Propose, or write, the declarations that adopt the live tables",
		Long: "Propose, or write, the declarations that adopt the live tables.\n" + fmt.Sprintf(contractHelp,
			", after any write"),
		Example: `  driftline contract generate app__orders
  driftline contract generate --overwrite --dry-run
  driftline contract generate --write`,
	})
	flags := generateCommand.Flags()
	flags.BoolVar(&generate.write, "write", false, "write the proposals into sqlload.toml, keeping every other byte")
	flags.BoolVar(&generate.dryRun, "dry-run", false, "print what --write would change, as a unified diff")
	flags.BoolVar(&generate.options.Overwrite, "overwrite", false,
		"with --write or --dry-run, also retype and remove declared columns")
	cmd.AddCommand(diffCommand, generateCommand)
	return cmd
}

type contractRun struct {
	options               contract.Options
	sweep                 sweepFlags
	config                string
	asJSON, write, dryRun bool
}

func (c *contractRun) command(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.StringArrayVarP(&c.options.Select, "select", "s", nil,
		"compare the tables that each `SELECTOR` up to the next flag names")
	flags.StringArrayVar(&c.options.Exclude, "exclude", nil,
		"leave out the tables that each `SELECTOR` up to the next flag names")
	flags.StringVar(&c.options.From, "from", "", "read every table as if it loaded into `TARGET`")
	flags.BoolVar(&c.options.AllFiles, "all-files", false,
		"on a files target, check every file and not only the newest load")
	flags.BoolVar(&c.asJSON, "json", false, "print one JSON document")
	flags.StringVarP(&c.config, "config", "c", "", "read the project in `FILE` (default: "+
		"$SQLLOAD_CONFIG, else sqlload.toml)")
	_ = cmd.MarkFlagFilename("config", "toml")
	// SQLLoad has these two, so a command line of its may hold them.
	flags.Bool("no-color", false, "")
	flags.String("log-format", "", "")
	flags.Lookup("no-color").Hidden, flags.Lookup("log-format").Hidden = true, true
	c.sweep.addTo(cmd)
	cmd.DisableFlagParsing, cmd.RunE = true, c.run
	return cmd
}

// repeatExclude puts --exclude before each word that follows it, up to the next
// flag, which pflag cannot do. Those after --select are selectors already.
func repeatExclude(args []string) (spread []string) {
	excluding := false
	for i, arg := range args {
		switch {
		case arg == "--":
			return append(spread, args[i:]...)
		case strings.HasPrefix(arg, "-"):
			excluding = arg == "--exclude" || strings.HasPrefix(arg, "--exclude=")
		case excluding && args[i-1] != "--exclude":
			spread = append(spread, "--exclude")
		}
		spread = append(spread, arg)
	}
	return spread
}

func (c *contractRun) parse(cmd *cobra.Command, args []string) error {
	cmd.DisableFlagParsing = false
	if err := cmd.ParseFlags(repeatExclude(args)); err != nil {
		return err
	}
	for _, value := range append(append([]string{c.options.From, c.config}, c.options.Select...),
		c.options.Exclude...) {
		if strings.HasPrefix(value, "--") {
			return fmt.Errorf("the flag before %s needs a value", value)
		}
	}
	switch {
	case c.write && c.dryRun:
		return errors.New("--dry-run stands in place of --write; give only one")
	case c.options.Overwrite && !c.write && !c.dryRun:
		return errors.New("--overwrite needs --write, or --dry-run to see the edit first")
	}
	c.options.Select = append(cmd.Flags().Args(), c.options.Select...)
	c.config = cmp.Or(c.config, os.Getenv("SQLLOAD_CONFIG"), "sqlload.toml")
	return nil
}

func (c *contractRun) run(cmd *cobra.Command, args []string) error {
	if err := c.parse(cmd, args); err != nil {
		return err
	}
	if help, _ := cmd.Flags().GetBool("help"); help {
		return cmd.Help()
	}
	return c.sweep.run(c.inspect)(cmd, nil)
}

func (c *contractRun) inspect(cmd *cobra.Command, a *app.App, _ []string) (err error) {
	var report contract.Report
	var diff string
	switch {
	case c.write:
		report, err = a.AdoptContracts(cmd.Context(), catalog.Project{}, c.config, c.options)
	case c.dryRun:
		report, diff, err = a.PreviewAdoption(cmd.Context(), catalog.Project{}, c.config, c.options)
	default:
		report, err = a.InspectContracts(cmd.Context(), catalog.Project{}, c.config, c.options)
	}
	if err == nil {
		err = c.print(cmd.OutOrStdout(), cmd.ErrOrStderr(), report, diff)
	}
	if err != nil {
		return failWith(1, err)
	}
	return exitWith(report.ExitCode())
}

func (c *contractRun) print(stdout, stderr io.Writer, report contract.Report, diff string) error {
	console.ContractNotes(stderr, report)
	if len(report.Tables)+len(report.Problems) == 0 {
		fmt.Fprintln(stderr, "Warning: no table was compared; check each source's include, and any --exclude.")
	}
	switch {
	case c.asJSON:
		document := console.ContractDocument(report)
		if c.dryRun {
			document.Diff = &diff
		}
		return console.WriteJSON(stdout, document)
	case !c.dryRun:
		return console.ContractText(stdout, report)
	}
	// Only the diff goes to stdout, so that patch can read it.
	if isTerminal(stdout) {
		diff = plain.EscapeLines(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(diff))
	}
	if _, err := io.WriteString(stdout, diff); err != nil {
		return err
	}
	return console.ContractDryRun(stderr, report, diff != "")
}
