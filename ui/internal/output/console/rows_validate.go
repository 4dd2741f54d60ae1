package console

import (
	"fmt"
	"io"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// A ValidationJSON marshals as the document of `validate --json`.
type ValidationJSON struct {
	Config   string        `json:"config" jsonschema:"The path of the configuration."`
	Valid    bool          `json:"valid" jsonschema:"Whether there is no error."`
	Errors   []string      `json:"errors"`
	Warnings []string      `json:"warnings"`
	Findings []findingJSON `json:"findings" jsonschema:"The errors, then the warnings, with their places."`
}

type findingJSON struct {
	Severity  string         `json:"severity" jsonschema:"error or warning."`
	Message   string         `json:"message"`
	Locations []locationJSON `json:"locations"`
}

type locationJSON struct {
	Path    []any  `json:"path,omitempty" jsonschema:"Keys and list positions, from the root."`
	Message string `json:"message,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
}

// ValidationDocument gathers the findings on the configuration at path.
func ValidationDocument(path string, errs, warnings []*compare.ConfigError) ValidationJSON {
	doc := ValidationJSON{Config: path, Valid: len(errs) == 0, Findings: []findingJSON{}}
	add := func(severity string, findings []*compare.ConfigError) []string {
		messages := []string{}
		for _, finding := range findings {
			locations := []locationJSON{}
			for _, fault := range finding.Faults {
				locations = append(locations, locationJSON(fault))
			}
			messages = append(messages, finding.Error())
			doc.Findings = append(doc.Findings, findingJSON{severity, finding.Error(), locations})
		}
		return messages
	}
	doc.Errors = add("error", errs)
	doc.Warnings = add("warning", warnings)
	return doc
}

// WriteFindings prints each finding after its severity.
func (v ValidationJSON) WriteFindings(w io.Writer) error {
	for _, finding := range v.Findings {
		if _, err := fmt.Fprintf(w, "%s: %s\n", finding.Severity, plain.EscapeLines(finding.Message)); err != nil {
			return err
		}
	}
	return nil
}

// Verdict is the line that editors' problem matchers read.
func (v ValidationJSON) Verdict() string {
	path, warnings := plain.Escape(v.Config), plain.Count(len(v.Warnings), "warning")
	switch {
	case !v.Valid:
		return fmt.Sprintf("%s: %s, %s.", path, plain.Count(len(v.Errors), "error"), warnings)
	case len(v.Warnings) > 0:
		return fmt.Sprintf("%s: valid, with %s.", path, warnings)
	}
	return path + ": valid."
}
