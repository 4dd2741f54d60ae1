package console

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"

	"driftline/model/contract"
	"driftline/ui/internal/output/plain"
)

// ContractText writes a report as SQLLoad prints it.
func ContractText(w io.Writer, report contract.Report) error {
	out := bufio.NewWriter(w)
	line := func(format string, args ...any) { fmt.Fprintln(out, plain.Escape(fmt.Sprintf(format, args...))) }

	if report.From == "" {
		line("Contract comparison")
	} else {
		line("Contract comparison from target '%s'", report.From)
	}
	writable := false
	for _, table := range report.Tables {
		state := "OK"
		if len(table.Findings) > 0 {
			state = "DIFF"
		}
		line("  %-5s table:%s", state, table.Resource)
		for _, finding := range table.Findings {
			line("        %s: %s", finding.Kind, finding.Message)
		}
		for _, text := range ProposalLines(table.Proposal) {
			line("        %s", text)
		}
		writable = writable || table.Proposal != nil && table.Proposal.Paste == ""
	}
	for _, problem := range report.Problems {
		line("  ERROR %s", problem.Message)
	}
	if writable {
		line("")
		line("Run contract generate --write to update sqlload.toml.")
	}
	if len(report.Written) > 0 {
		line("")
		line("Updated repository declarations:")
		for _, path := range report.Written {
			line("  %s", filepath.Base(path))
		}
	}
	line("")
	line("%d contract difference(s)", report.Differences())
	return out.Flush()
}

// ContractNotes prints what SQLLoad's report has no place for: where each bad declaration is, and the warnings.
func ContractNotes(w io.Writer, report contract.Report) {
	for _, problem := range report.Problems {
		if problem.File != "" {
			sayLine(w, "%s:%d: %s", problem.File, problem.Line, problem.Message)
		}
	}
	for _, warning := range report.Warnings {
		sayLine(w, "Warning: %s:%d: %s", warning.File, warning.Line, warning.Message)
	}
}

// ContractDryRun says what stands beside the diff of a dry run: all that a write would leave.
func ContractDryRun(w io.Writer, report contract.Report, changes bool) error {
	var lines []string
	for _, table := range report.Tables {
		for _, finding := range table.Findings {
			if !finding.Settled {
				lines = append(lines, fmt.Sprintf("DIFF  table:%s: %s: %s",
					table.Resource, finding.Kind, finding.Message))
			}
		}
		if table.Proposal != nil && table.Proposal.Paste != "" {
			lines = append(lines, ProposalLines(table.Proposal)...)
		}
	}
	for _, problem := range report.Problems {
		lines = append(lines, "ERROR "+problem.Message)
	}
	closing := "There is nothing to write."
	if changes {
		closing = "Nothing was written. Give --write in place of --dry-run to make this edit."
	}
	for _, line := range append(lines, closing) {
		if _, err := fmt.Fprintln(w, plain.Escape(line)); err != nil {
			return err
		}
	}
	return nil
}

// ProposalLines words a proposal, which may be nil. The lines are not yet escaped for a terminal.
func ProposalLines(proposal *contract.Proposal) []string {
	switch {
	case proposal == nil:
		return nil
	case proposal.Paste != "":
		return []string{"adopt: paste into the table's declaration in " + proposal.Location, "  " + proposal.Paste}
	}
	lines := []string{"adopt: columns of " + proposal.Location}
	for _, column := range proposal.Columns {
		if column.DeclaredType == "" {
			lines = append(lines, `  + `+column.Column+` = "`+column.PhysicalType+`"`)
		} else {
			lines = append(lines, `  ~ `+column.Column+` = "`+column.PhysicalType+`" (was "`+column.DeclaredType+`")`)
		}
	}
	for _, column := range proposal.Removed {
		lines = append(lines, "  - "+column)
	}
	return lines
}
