package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

// The exit codes of the row commands, besides 0 and exitUsage.
const (
	exitRowsDiffer = 1
	exitRowsFailed = 3
)

// rowsFlags are the flags that the row commands share.
type rowsFlags struct {
	config                 string
	verbose, quiet, asJSON bool
	memoryLimit            byteSize
	noDigest               bool
}

func (f *rowsFlags) addConfig(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.config, "config", "c", "veridelta.yaml",
		"read the configuration from `FILE`; if the default is not there, from driftline.yaml")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
}

func (f *rowsFlags) addOutput(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the result, or the error, as JSON")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only the result and errors")
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false,
		"log each connection, read and statement, without SQL, values or credentials")
}

func (f *rowsFlags) addMemoryLimit(cmd *cobra.Command) {
	cmd.Flags().Var(&f.memoryLimit, "memory-limit", "spill to the temporary folder beyond this `SIZE`, such as 2GiB")
}

func (f *rowsFlags) addNoDigest(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.noDigest, "no-digest", false,
		"read every row of two tables on different servers, instead of comparing digests first")
}

// notes is where progress and evidence go.
func (f *rowsFlags) notes(cmd *cobra.Command) io.Writer {
	if f.quiet {
		return io.Discard
	}
	return cmd.ErrOrStderr()
}

func (f *rowsFlags) note(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(f.notes(cmd), plain.Escape(fmt.Sprintf(format, args...)))
}

// findConfig falls back on driftline.yaml if no file is named and Veridelta's is not there.
func (f *rowsFlags) findConfig(cmd *cobra.Command) {
	const own = "driftline.yaml"
	if !cmd.Flags().Changed("config") && !exists(f.config) && exists(own) {
		f.config = own
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *rowsFlags) readConfig(cmd *cobra.Command) (catalog.ComparisonFile, error) {
	f.findConfig(cmd)
	file, err := catalog.ReadComparison(f.config, catalog.ComparisonOptions{})
	if fault, ok := errors.AsType[*compare.ConfigError](err); ok && !cmd.Flags().Changed("config") && !exists(f.config) {
		fault.Message += ", and no driftline.yaml beside it; name yours with -c"
	}
	f.noteWarnings(cmd, file)
	return file, err
}

func (f *rowsFlags) noteWarnings(cmd *cobra.Command, file catalog.ComparisonFile) {
	for _, warning := range file.Config.Warnings { // even under -q, since a setting may be lost
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", plain.Escape(warning))
	}
}

// loadConfig is readConfig for a command that takes no whole migration.
func (f *rowsFlags) loadConfig(cmd *cobra.Command) (compare.Config, error) {
	file, err := f.readConfig(cmd)
	if err != nil {
		return compare.Config{}, err
	}
	return file.Pair()
}

// compareOptions starts showing progress, until done is called.
func (f *rowsFlags) compareOptions(cmd *cobra.Command) (opts probe.CompareOptions, done func()) {
	opts.MemoryLimit, opts.NoDigest, done = int64(f.memoryLimit), f.noDigest, func() {}
	if f.verbose {
		opts.Log = verboseLogger(cmd.ErrOrStderr())
	} else if isTerminal(f.notes(cmd)) {
		line := startProgress(cmd.ErrOrStderr())
		opts.Progress, done = line.update, line.stop
	}
	return opts, done
}

// fail ends a row command that could not finish.
func (f *rowsFlags) fail(cmd *cobra.Command, err error) error {
	if f.asJSON && cmd.Context().Err() == nil {
		_ = console.WriteJSON(cmd.OutOrStdout(), console.ErrorJSON{Error: *failureOf(cmd, err)}) // stderr says it too
	}
	return failWith(exitRowsFailed, err)
}

// A byteSize is a flag such as 2GiB.
type byteSize int64

const leastMemoryLimit = 64 << 20

func (s *byteSize) Type() string { return "size" }

func (s *byteSize) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (s *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < leastMemoryLimit || n > math.MaxInt64 {
		return errors.New("want a size with its unit, 64MiB or more, such as 2GiB")
	}
	*s = byteSize(n)
	return nil
}
