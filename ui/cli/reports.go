package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/reportfile"
)

// reportFlags ask for reports beside the one on stdout. check, run and diff share them.
type reportFlags struct {
	html, markdown, junit, otel string
	htmlRows, markdownValues    rowCount
	annotate, otelSend          bool
	// asVeridelta is set once the command is known to stand in for that tool.
	asVeridelta bool
}

func (f *reportFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.htmlRows = 1000
	flags.StringVar(&f.html, "html", "", "write one self-contained page to `FILE`")
	flags.Var(&f.htmlRows, "html-max-rows", "put at most `N` rows in each of the page's tables of rows")
	flags.StringVar(&f.markdown, "markdown", "", "write a summary for a pull request to `FILE`")
	flags.Var(&f.markdownValues, "markdown-max-rows", "list at most `N` changed values in the Markdown (default 0)")
	flags.StringVar(&f.junit, "junit", "", "write JUnit XML to `FILE`")
	flags.BoolVar(&f.annotate, "github-annotations", false,
		"print GitHub Actions annotations on stderr, each at its declaring line")
	flags.StringVar(&f.otel, "otel", "", "write OpenTelemetry metrics to `FILE`, as OTLP/JSON")
	flags.BoolVar(&f.otelSend, "otel-send", false, "post those metrics to $OTEL_EXPORTER_OTLP_ENDPOINT")
}

// wanted reports whether any report was asked for, which no explorer would write.
func (f *reportFlags) wanted() bool {
	return f.html+f.markdown+f.junit+f.otel != "" || f.annotate || f.otelSend
}

// A rowCount is a flag that cannot be negative.
type rowCount int

func (n *rowCount) Type() string   { return "int" }
func (n *rowCount) String() string { return strconv.Itoa(int(*n)) }

func (n *rowCount) Set(text string) error {
	value, err := strconv.Atoi(text)
	*n = rowCount(value)
	if err != nil || value < 0 {
		return errors.New("want a whole number, 0 or more")
	}
	return nil
}

// write makes every report that was asked for, even if one fails, and returns the files written.
func (f *reportFlags) write(cmd *cobra.Command, r report.Report) (written []string, err error) {
	metrics := func() ([]byte, error) { return reportfile.Metrics(r, version()) }
	for _, file := range []struct {
		path string
		make func() ([]byte, error)
	}{
		{f.html, func() ([]byte, error) { return reportfile.HTML(r, int(f.htmlRows)) }},
		{f.markdown, func() ([]byte, error) { return f.markdownOf(r), nil }},
		{f.junit, func() ([]byte, error) { return reportfile.JUnit(r) }},
		{f.otel, metrics},
	} {
		if file.path == "" {
			continue
		}
		if failure := saveReport(cmd.Context(), file.path, file.make); failure != nil {
			err = errors.Join(err, fmt.Errorf("cannot write %s: %w", file.path, failure))
		} else {
			written = append(written, file.path)
		}
	}
	if f.annotate { // the runner reads both streams, and stdout may be JSON
		_, _ = cmd.ErrOrStderr().Write(reportfile.Annotations(r, os.Getenv("GITHUB_WORKSPACE")))
	}
	if f.otelSend {
		err = errors.Join(err, sendMetrics(cmd, metrics))
	}
	return written, err
}

func (f *reportFlags) markdownOf(r report.Report) []byte {
	if f.asVeridelta {
		return reportfile.VerideltaMarkdown(&r.Rows[0], int(f.markdownValues))
	}
	return reportfile.Markdown(r, int(f.markdownValues))
}

func saveReport(ctx context.Context, path string, render func() ([]byte, error)) error {
	data, err := render()
	if err != nil {
		return err
	}
	return reportfile.Save(ctx, path, data)
}

func sendMetrics(cmd *cobra.Command, metrics func() ([]byte, error)) error {
	collector, err := reportfile.CollectorFromEnvironment()
	if err != nil {
		return &compare.ConfigError{Message: err.Error()}
	}
	body, err := metrics()
	if err != nil {
		return err
	}
	return collector.Send(cmd.Context(), body)
}

// shownRows reads only the rows that some report shows.
func (f *reportFlags) shownRows(ctx context.Context, comparison *probe.Comparison) ([]compare.Row, error) {
	var changed, others int
	if f.html != "" {
		changed, others = int(f.htmlRows), int(f.htmlRows)
	}
	if f.markdown != "" {
		changed = max(changed, int(f.markdownValues))
	}
	return app.FirstRows(ctx, comparison, changed, others)
}

// writeComparison reports on one comparison.
func (f *reportFlags) writeComparison(
	cmd *cobra.Command, result report.Comparison, comparison *probe.Comparison,
) (written []string, err error) {
	if result.Rows, err = f.shownRows(cmd.Context(), comparison); err != nil {
		return nil, err
	}
	result.Summary, f.asVeridelta = new(comparison.Summary()), !result.OwnLayout
	return f.write(cmd, report.Report{Rows: []report.Comparison{result}, At: time.Now()})
}

// fail also tells CI why a comparison could not finish. As in Veridelta, the other reports need a result.
func (r *rowsRun) fail(cmd *cobra.Command, err error) error {
	forCI := reportFlags{annotate: r.reports.annotate, junit: r.reports.junit}
	if cmd.Context().Err() == nil {
		failed := report.Comparison{Path: model.PublicPath(r.config), Error: failureOf(cmd, err)}
		// the first error says more
		_, _ = forCI.write(cmd, report.Report{Rows: []report.Comparison{failed}})
	}
	return r.rowsFlags.fail(cmd, err)
}
