package console

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// CheckText writes each depth's own report under its path, and then the outcome of them all.
func CheckText(w io.Writer, r report.Report) error {
	out := bufio.NewWriter(w) // it keeps the first error, for Flush
	section := func(depth, path, failure string, body func()) {
		fmt.Fprintf(out, "== %s: %s\n", depth, plain.Escape(path))
		if failure == "" {
			body()
		} else {
			fmt.Fprintln(out, "could not be checked:", plain.EscapeLines(failure))
		}
		fmt.Fprintln(out)
	}
	for _, c := range r.Sources {
		section("Sources", c.Path, c.Error, func() {
			if c.DBT {
				dbtSourcesText(out, c)
				return
			}
			entriesText(out, r.Policy, c.Entries)
		})
	}
	for _, c := range r.Contracts {
		section("Contracts", c.Path, c.Error, func() {
			if c.DBT {
				dbtContractsText(out, c.Report)
				return
			}
			if c.ODCS {
				odcsText(out, r.Policy, c)
				return
			}
			if c.ComparedNothing() {
				fmt.Fprintln(out, "unchecked: it selects no table; see each source's include")
				return
			}
			_ = ContractText(out, c.Report)
			ContractNotes(out, c.Report)
		})
	}
	for _, c := range r.Rows {
		var failure string
		if c.Error != nil {
			failure = c.Error.Message
		}
		section("Rows", c.Path, failure, func() {
			if c.Summary == nil {
				fmt.Fprintln(out, "not run; --rows compares them")
				return
			}
			c.OwnLayout = true // only run stands in for Veridelta
			fmt.Fprintln(out, ownSummary(*c.Summary, c.TopColumns))
			ComparisonEvidence(out, c)
		})
	}
	for _, m := range r.Migrations {
		section("Migration", cmp.Or(m.Path, MigrationSides(m)), "", func() {
			_ = MigrationText(out, m)
			MigrationEvidence(out, m)
		})
	}
	fmt.Fprintln(out, CheckOutcome(r))
	return out.Flush()
}

var stateWords = Members[report.State]{
	{"drifted", report.Drifted}, {"failed", report.Failed}, {"unchecked", report.Unchecked},
	{"changed harmlessly", report.Harmless},
	{"only gained columns", report.Additive}, {"equal", report.Equal}, {"not run", report.Skipped},
}

// CheckOutcome sums a report up in one line, as in "FAIL (exit 3): 2 drifted, 1 failed, 8 equal".
func CheckOutcome(r report.Report) string {
	outcome := "PASS"
	if r.ExitCode() != 0 {
		outcome = fmt.Sprintf("FAIL (exit %d)", r.ExitCode())
	}
	tally := r.Tally()
	if r.ExitCode() == 0 && tally[report.Drifted] > 0 {
		outcome = "PASS (--fail-on never)"
	}
	return outcome + ": " + cmp.Or(stateCounts(tally), "nothing was selected")
}

func stateCounts(tally map[report.State]int) string {
	var counts []string
	for _, state := range stateWords {
		if n := tally[state.Value]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", state.Key))
		}
	}
	return strings.Join(counts, ", ")
}
