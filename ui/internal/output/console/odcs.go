package console

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// OutcomeWord names how a rule stands, for people.
func OutcomeWord(outcome contract.Outcome) string {
	return strings.ReplaceAll(string(outcome), "_", " ")
}

// RuleSince says when a broken rule's number last differed from what it is now, or is "" if it never did.
func RuleSince(rule contract.Rule, zone *time.Location) string {
	if rule.Value == nil || rule.Unit == contract.InSeconds { // an age differs every time
		return ""
	}
	for _, sample := range slices.Backward(rule.History) {
		if sample.Value != *rule.Value {
			return "it was " + rule.Unit.Spell(sample.Value) + " at " +
				sample.At.In(zone).Format("2006-01-02 15:04 MST")
		}
	}
	return ""
}

// SampleValues lists the numbers of a rule's history.
func SampleValues(samples []contract.Sample) []float64 {
	values := make([]float64, len(samples))
	for i, sample := range samples {
		values[i] = sample.Value
	}
	return values
}

// odcsText lists each table of a data contract, with its findings and every rule.
func odcsText(out io.Writer, policy report.Policy, c report.Contracts) {
	for _, table := range c.Report.Tables {
		sayLine(out, "%s: %s", tableHeading(table), wordOfState(policy.TableState(table)))
		for _, finding := range table.Findings {
			if finding.Kind != contract.BrokenRule && finding.Kind != contract.UncheckedRule {
				sayLine(out, "  %s: %s%s", finding.Kind, oneLine(finding.Message), atLine(finding.Line))
			}
		}
		if table.Read() {
			rulesText(out, table.Rules)
		} else if len(table.Rules) > 0 {
			sayLine(out, "  %s not run", plain.Count(len(table.Rules), "rule"))
		}
		for _, promise := range table.Unproved {
			sayLine(out, "  not checked: %s", promise)
		}
	}
	for _, problem := range c.Report.Problems {
		sayLine(out, "Invalid: %s:%d: %s", problem.File, problem.Line, problem.Message)
	}
	for _, warning := range c.Report.Warnings {
		sayLine(out, "Warning: %s:%d: %s", warning.File, warning.Line, warning.Message)
	}
	fmt.Fprintln(out, odcsTotals(c.Report))
}

func wordOfState(state report.State) string {
	for _, word := range stateWords {
		if word.Value == state {
			return word.Key
		}
	}
	return string(state)
}

func tableHeading(table contract.Table) string {
	if table.Relation == "" {
		return table.Resource
	}
	return table.Resource + " (" + table.Relation + ")"
}

func atLine(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf(" (line %d)", line)
}

func rulesText(out io.Writer, rules []contract.Rule) {
	for _, rule := range rules {
		text := oneLine(rule.String())
		if rule.Outcome == contract.Broken || rule.Outcome == contract.Warned || rule.Outcome == contract.Unchecked {
			text += atLine(rule.Line)
		}
		if since := RuleSince(rule, time.UTC); since != "" {
			text += "; " + since
		}
		sayLine(out, "  %-9s  %s", OutcomeWord(rule.Outcome), text)
	}
}

var outcomeCounts = Members[contract.Outcome]{
	{"broken", contract.Broken}, {"broken with a mild severity", contract.Warned},
	{"unchecked", contract.Unchecked}, {"held", contract.Holds}, {"not run, which --rows runs", contract.NotRun},
}

func odcsTotals(r contract.Report) string {
	totals := plain.Count(len(r.Tables), "table") + ", " + plain.Count(r.Differences(), "finding")
	var counts []string
	for _, outcome := range outcomeCounts {
		if n := r.CountRules(outcome.Value); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", outcome.Key))
		}
	}
	if counts == nil {
		return totals
	}
	return totals + "; rules: " + strings.Join(counts, ", ")
}
