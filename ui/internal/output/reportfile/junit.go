package reportfile

import (
	"encoding/xml"
	"strings"

	"driftline/model/report"
	"driftline/ui/internal/output/caveat"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

type junitSuite struct {
	XMLName  xml.Name
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Skipped  int          `xml:"skipped,attr"`
	Suites   []junitSuite `xml:"testsuite"`
	Cases    []junitCase  `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Outcome *junitOutcome `xml:",omitempty"`
}

// A junitOutcome is a failure, an error, a skip, or the output of a test that passed.
type junitOutcome struct {
	XMLName xml.Name
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit spells a report as one test for each entry, declared table and
// comparison. A test fails or errs exactly if it fails the gate.
func JUnit(r report.Report) ([]byte, error) {
	all := junitSuite{XMLName: xml.Name{Local: "testsuites"}, Name: "driftline"}
	for _, s := range sectionsOf(r) {
		for _, s := range junitSections(s) {
			suite := junitSuite{XMLName: xml.Name{Local: "testsuite"}, Name: s.Depth + ": " + plain.Escape(s.Title())}
			for _, item := range s.Items {
				element := junitElement(r.Policy, item.State)
				suite.Cases = append(suite.Cases, junitCaseOf(suite.Name, element, item))
				suite.count(element)
				all.count(element)
			}
			all.Suites = append(all.Suites, suite)
		}
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

// junitSections gives each table of a migration a suite of its own,
// and the migration one more if it has caveats that belong to no table.
func junitSections(s section) (sections []section) {
	if s.Migration == nil {
		return []section{s}
	}
	whole := item{Name: console.MigrationSides(*s.Migration), State: report.Equal}
	for _, it := range s.Items {
		if it.Table == "" {
			whole = it
			continue
		}
		sections = append(sections, section{Depth: "Rows", Path: it.Table, Items: []item{it}})
	}
	whole.Caveats = caveat.OfScope(*s.Migration)
	if len(whole.Caveats) > 0 {
		s.Items = []item{whole}
		sections = append(sections, s)
	}
	return sections
}

func junitElement(policy report.Policy, state report.State) string {
	switch {
	case state == report.Drifted && !policy.NeverFail:
		return "failure"
	case policy.ExitCode(state) != 0:
		return "error"
	case state == report.Skipped || state == report.Unchecked:
		return "skipped"
	}
	return "system-out"
}

func (s *junitSuite) count(element string) {
	s.Tests++
	if counter := map[string]*int{
		"failure": &s.Failures,
		"error":   &s.Errors,
		"skipped": &s.Skipped,
	}[element]; counter != nil {
		*counter++
	}
}

func junitCaseOf(class, element string, it item) junitCase {
	c := junitCase{Name: plain.Escape(it.Name), Class: class}
	if it.State == report.Equal && it.Fine() {
		return c
	}
	var lines []string
	summary := StateWord(it.State)
	for p, part := range it.Parts {
		lines = append(lines, part.Heading)
		for f, finding := range part.Findings {
			lines = append(append(lines, finding.Message), finding.Reach...)
			if p+f == 0 {
				c.File, c.Line = plain.Escape(finding.File), finding.Line
				summary, _, _ = strings.Cut(summary+": "+finding.Message, "\n")
			}
		}
		lines = append(lines, part.Since)
	}
	lines = append(lines, caveatLines(it.Caveats)...)
	c.Outcome = &junitOutcome{
		XMLName: xml.Name{Local: element},
		Text:    plain.EscapeLines(strings.TrimSpace(strings.Join(lines, "\n"))),
	}
	if element != "system-out" {
		c.Outcome.Message = plain.Escape(summary)
	}
	return c
}
