package reportfile

import (
	"cmp"
	"strings"

	"driftline/model/report"
)

// A Standing is how one entry, declared table or comparison stands in a report.
type Standing struct {
	Depth, Path string
	// Name is empty if the file at Path holds only this.
	Name  string
	State report.State
	// Findings say why, and are not yet escaped.
	Findings []string
	// Verdict differs between two reports if the state does, or the sources and columns that are at fault.
	// It leaves out what moves by itself, such as an age, a count of rows or the text of an error.
	Verdict string
}

// Standings lists all that counts towards a report's exit code.
func Standings(r report.Report) (standings []Standing) {
	for _, s := range sectionsOf(r) {
		for _, it := range s.Items {
			standing := Standing{Depth: s.Depth, Path: s.Path, Name: cmp.Or(it.Table, it.Name), State: it.State}
			if s.Depth == "Rows" || standing.Name == s.Path {
				standing.Name = ""
			}
			standing.Findings, standing.Verdict = it.findingsAndVerdict()
			standings = append(standings, standing)
		}
	}
	return standings
}

func (i item) findingsAndVerdict() (findings []string, verdict string) {
	lasting := []string{string(i.State)}
	for _, p := range i.Parts {
		lasting = append(lasting, p.Heading)
		for _, f := range p.Findings {
			findings = append(findings, strings.TrimPrefix(p.Heading+": "+f.Message, ": "))
			if f.Mark != "" {
				lasting = append(lasting, f.Message)
			} else {
				lasting = append(lasting, string(f.State))
			}
		}
	}
	return findings, strings.Join(lasting, "\x00")
}
