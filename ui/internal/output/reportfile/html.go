package reportfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed signoff.html
	signOffTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// The explorer's marks, so that colour only ever repeats a sign.
var (
	stateMarks = map[report.State]string{
		report.Drifted: "~", report.Failed: "!", report.Unchecked: "*", report.Additive: "+", report.Equal: "=",
		report.Harmless: "~", report.Skipped: "·",
	}
	outcomeTones = map[contract.Outcome]report.State{
		contract.Holds: report.Equal, contract.Broken: report.Drifted, contract.Warned: report.Harmless,
		contract.Unchecked: report.Unchecked,
	}
	changeClasses = map[string]string{"-": "dropped", "+": "added", "~": "retyped", "^": "moved"}
)

// glosses explain the headings of a sign-off to a reader who did not run it.
var glosses = map[string]string{
	"Structure":     "How the target's columns, keys and constraints differ from the source's.",
	"Not checked":   "These were not compared.",
	"Rules applied": "Differences that were let pass, and names and types that were taken for the same.",
}

// HTML makes one page that needs no network, with at most maxRows rows in each table of rows.
func HTML(r report.Report, maxRows int) ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{
		"name": plain.Name, "text": plain.EscapeLines, "comma": humanize.Comma, "lower": strings.ToLower,
		"word":    StateWord,
		"mark":    func(state report.State) string { return stateMarks[state] },
		"change":  func(mark string) string { return cmp.Or(changeClasses[mark], "same") },
		"outcome": console.OutcomeWord,
		"tone":    func(outcome contract.Outcome) report.State { return cmp.Or(outcomeTones[outcome], report.Skipped) },
		"chart":   func(samples []contract.Sample) string { return plain.Sparkline(console.SampleValues(samples)) },
		"counts":  func(s section) []count { return countStates(s) },
		"quiet": func(s section) []item {
			return slices.DeleteFunc(slices.Clone(s.Items), func(i item) bool {
				return !i.Fine() || i.Comparison != nil || len(i.Parts) > 0
			})
		},
		"rows":     func(c *report.Comparison) rowsView { return rowsViewOf(c, maxRows) },
		"signoff":  func(n int, s section) map[string]any { return map[string]any{"N": n, "View": signOffViewOf(s)} },
		"gloss":    func(heading string) string { return glosses[heading] },
		"branches": console.ImpactBranches, "reach": console.ImpactSummary, "dependent": console.DependentWords,
		"warning": warningWords,
		"cause":   console.CauseWords,
		"join":    strings.Join,
	}).Parse(pageTemplate + signOffTemplate)
	if err != nil {
		return nil, err
	}
	sections := sectionsOf(r)
	scriptSum := sha256.Sum256([]byte(pageScript))
	var out bytes.Buffer
	err = page.Execute(&out, map[string]any{
		"Verdict": verdictWord(r), "Reasons": reasonsOf(sections), "At": r.At.UTC(), "Policy": r.Policy, "Sections": sections,
		"Counts": headerCounts(sections),
		"Style":  template.CSS(pageStyle), "Script": template.JS(pageScript),
		// Even if some value escaped its place, it could neither run nor load anything.
		"Security": fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'",
			base64.StdEncoding.EncodeToString(scriptSum[:])),
	})
	return out.Bytes(), err
}

// reasonsOf says why a report of one comparison or migration passed or failed.
func reasonsOf(sections []section) string {
	var status string
	switch {
	case len(sections) != 1:
	case sections[0].Migration != nil:
		status = console.SignOffOf(*sections[0].Migration).Status
	case sections[0].Depth == "Rows" && sections[0].Items[0].Comparison != nil:
		status = console.Status(*sections[0].Items[0].Comparison.Summary)
	}
	_, reasons, _ := strings.Cut(strings.TrimSuffix(status, ")"), " (")
	return reasons
}

// headerCounts words the counts of a lone migration as its table of counts does.
func headerCounts(sections []section) []count {
	if len(sections) != 1 || sections[0].Migration == nil {
		return countStates(sections...)
	}
	m := sections[0].Migration
	tables := map[report.State]int{}
	for _, table := range m.Tables {
		tables[table.State()]++
	}
	counts := []count{
		{report.Drifted, tables[report.Drifted], "with differences"},
		{report.Drifted, len(m.SourceOnly) + len(m.TargetOnly), "on one side only"},
		{report.Failed, tables[report.Failed], "not compared"},
		{report.Skipped, tables[report.Skipped], "not reached"},
		{report.Equal, tables[report.Equal], "matching"},
	}
	return slices.DeleteFunc(counts, func(c count) bool { return c.N == 0 })
}
