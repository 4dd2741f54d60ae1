package console

import (
	"path/filepath"

	"driftline/model/contract"
)

// A ContractJSON marshals as the document of `contract diff --json`.
type ContractJSON struct {
	Differences  int                `json:"differences"`
	FromTarget   *string            `json:"from_target"`
	Resources    []contractResource `json:"resources"`
	Problems     []string           `json:"problems"`
	WrittenPaths []string           `json:"written_paths"`
	Diff         *string            `json:"diff,omitempty"` // of a dry run
}

type contractResource struct {
	Findings     []contractFinding `json:"findings"`
	Relation     string            `json:"relation"`
	ResourceName string            `json:"resource_name"`
	ResourceType string            `json:"resource_type"`
	Adoption     *contractAdoption `json:"adoption,omitempty"`
}

type contractFinding struct {
	Column       *string       `json:"column"`
	DeclaredType *string       `json:"declared_type"`
	Kind         contract.Kind `json:"kind"`
	Message      string        `json:"message"`
	PhysicalType *string       `json:"physical_type"`
}

type contractAdoption struct {
	Location string          `json:"location"`
	Columns  []adoptedColumn `json:"columns"`
	Removed  []string        `json:"removed"`
	Paste    *string         `json:"paste"`
}

type adoptedColumn struct {
	Column       string  `json:"column"`
	DeclaredType *string `json:"declared_type"`
	PhysicalType string  `json:"physical_type"`
}

// ContractDocument gives a report SQLLoad's keys, in SQLLoad's order.
func ContractDocument(report contract.Report) ContractJSON {
	doc := ContractJSON{
		Differences:  report.Differences(),
		FromTarget:   nullIfEmpty(report.From),
		Resources:    []contractResource{},
		Problems:     []string{},
		WrittenPaths: []string{},
	}
	for _, table := range report.Tables {
		resource := contractResource{
			[]contractFinding{},
			table.Relation,
			table.Resource,
			"table",
			adoptionOf(table.Proposal),
		}
		for _, f := range table.Findings {
			resource.Findings = append(resource.Findings,
				contractFinding{
					nullIfEmpty(f.Column), nullIfEmpty(f.DeclaredType), f.Kind, f.Message, nullIfEmpty(f.PhysicalType),
				})
		}
		doc.Resources = append(doc.Resources, resource)
	}
	for _, problem := range report.Problems {
		doc.Problems = append(doc.Problems, problem.Message)
	}
	for _, path := range report.Written {
		doc.WrittenPaths = append(doc.WrittenPaths, filepath.Base(path))
	}
	return doc
}

func adoptionOf(proposal *contract.Proposal) *contractAdoption {
	if proposal == nil {
		return nil
	}
	adoption := &contractAdoption{
		proposal.Location, []adoptedColumn{}, append([]string{}, proposal.Removed...), nullIfEmpty(proposal.Paste),
	}
	for _, column := range proposal.Columns {
		adoption.Columns = append(adoption.Columns, adoptedColumn{
			column.Column, nullIfEmpty(column.DeclaredType), column.PhysicalType,
		})
	}
	return adoption
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
