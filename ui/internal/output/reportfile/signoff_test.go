package reportfile

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"driftline/model/compare"
	"driftline/model/report"
)

// tableWith has text in every place of a table's result that a user or a catalog fills.
func tableWith(text string) report.Comparison {
	table := reportWith(text).Rows[0]
	s := table.Summary
	s.Causes = []compare.Cause{{Column: text, Kind: compare.CauseTruncated, Count: 1}}
	s.Structure = []compare.Finding{{Kind: compare.DefaultChanged, Columns: []string{text}, Source: text, Target: text}}
	s.Filters = []compare.Filter{{Side: compare.Source, Where: text}}
	s.Forgiven = []compare.Forgiven{{Column: text, Settings: []string{"cast_to"}}}
	s.Warnings = []compare.Warning{{Column: text, Count: 1, Reason: text}}
	s.NotChecked, s.Notes = []string{text}, []string{"source: " + text}
	return table
}

func migrationWith(text string) report.Report {
	return report.Report{Migrations: []report.Migration{{
		Source: text, Target: text, RecheckOf: text,
		Tables:     []report.Comparison{tableWith(text), {Path: text + "2", Error: &report.Failure{Message: text}}},
		SourceOnly: []string{text + "3"}, LostViews: []string{text}, Excluded: []string{text},
	}}}
}

func TestUsersTextStaysTextInASignOff(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"`", "```", "\n", "|", `\`, "<script>", "-->", "]]>", "\x1b", `"`, " ", "@all"})
	plain := migrationWith("x")
	plainPage, _ := HTML(plain, 9)
	rapid.Check(t, func(t *rapid.T) {
		r := migrationWith(strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), ""))
		if got, want := outsideCode(string(Markdown(r, 9))), outsideCode(string(Markdown(plain, 9))); got != want {
			t.Fatalf("Markdown outside code is\n%s", got)
		}
		page, err := HTML(r, 9)
		if err != nil || strings.Count(string(page), "<") != strings.Count(string(plainPage), "<") {
			t.Fatalf("the page has other tags: %v", err)
		}
		var suites junitSuite
		if text, _ := JUnit(r); xml.Unmarshal(text, &suites) != nil || suites.Tests != 4 {
			t.Fatalf("JUnit does not parse:\n%s", text)
		}
	})
}

func TestTheSignOffOfManyTablesFitsInACommentAndKeepsEverySection(t *testing.T) {
	var m report.Migration
	for i := range 2000 {
		m.Tables = append(m.Tables, tableWith(fmt.Sprintf("table_%04d", i)))
	}
	text := string(Markdown(report.Report{Migrations: []report.Migration{m}}, 9))
	if len(text) > markdownBudget {
		t.Errorf("%d bytes", len(text))
	}
	for _, want := range []string{
		"2,000 tables differ", "**Total**", "more lines left out", "# Causes", "# Structure", "# Not checked",
		"# Rules applied", checkTrailer,
	} {
		var found bool
		if _, text, found = strings.Cut(text, want); !found {
			t.Fatalf("%q is missing or out of order", want)
		}
	}
}

func TestAnAbridgedSignOffKeepsTheRuleThatForgaveMost(t *testing.T) {
	var m report.Migration
	for i := range int64(100) {
		forgiven := []compare.Forgiven{{Column: "fee", Settings: []string{"absolute_tolerance"}, Cells: &i}}
		m.Tables = append(m.Tables, report.Comparison{Path: fmt.Sprint("t", i), Summary: &compare.Summary{Forgiven: forgiven}})
	}
	text := string(Markdown(report.Report{Migrations: []report.Migration{m}}, 0))
	if !strings.Contains(text, "forgave 99 cells") || !strings.Contains(text, "75 more") || strings.Contains(text, "Perfect") {
		t.Error(text)
	}
}
