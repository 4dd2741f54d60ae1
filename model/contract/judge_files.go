package contract

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// newestLoadColumns is the union of the newest load's footers, unless two give a column different types.
func (p *plan) newestLoadColumns() (union []liveColumn, clashes []Finding) {
	first := map[string]portable{}
	clashed := map[string]bool{}
	for _, file := range p.live.Newest {
		for _, column := range p.columnsOf(file.Schema) {
			known, seen := first[column.name]
			if !seen {
				first[column.name] = column.portable
				union = append(union, column)
			} else if known != column.portable && !clashed[column.name] {
				clashed[column.name] = true
				clashes = append(clashes, p.unavailable(fmt.Sprintf(
					"column %s is %s in newer files but %s in %s; pin a type that holds both",
					column.name, known, column.portable, file.Key)))
			}
		}
	}
	if clashes != nil {
		return nil, clashes
	}
	return union, nil
}

// A sighting says which files hold a column, and as what.
type sighting struct {
	files  []int // positions in Live.All, ascending
	types  []portable
	inLive bool
}

// fileFindings compares every file with the live columns, by exact name and identical type.
func (p *plan) fileFindings(columns []liveColumn) []Finding {
	if len(p.live.All) == 0 {
		return nil
	}
	sightings := map[string]*sighting{}
	for _, column := range columns {
		sightings[column.name] = &sighting{inLive: true}
	}
	for i, file := range p.live.All {
		for _, column := range p.columnsOf(file.Schema) {
			s := sightings[column.name]
			if s == nil {
				s = &sighting{}
				sightings[column.name] = s
			}
			s.files = append(s.files, i)
			s.types = append(s.types, column.portable)
		}
	}

	var findings []Finding
	for _, column := range columns {
		findings = append(findings, p.liveColumnInFiles(column, sightings[column.name])...)
	}
	for _, name := range slices.Sorted(maps.Keys(sightings)) {
		if s := sightings[name]; !s.inLive {
			var files []string
			for _, i := range s.files {
				files = append(files, p.live.All[i].Key)
			}
			findings = append(findings, Finding{
				Kind: FilesExtraColumn, Column: name, PhysicalType: s.types[0].String(), Files: files,
				Message: fmt.Sprintf("column '%s' (%s) is in %s but not in the newest load",
					name, s.types[0], nameFiles(files)),
			})
		}
	}
	return findings
}

func (p *plan) liveColumnInFiles(column liveColumn, s *sighting) []Finding {
	filesOfType := map[string][]string{}
	var lacking []string
	for i, file := range p.live.All {
		at, holds := slices.BinarySearch(s.files, i)
		if !holds {
			lacking = append(lacking, file.Key)
		} else if other := s.types[at]; other != column.portable {
			filesOfType[other.String()] = append(filesOfType[other.String()], file.Key)
		}
	}
	var findings []Finding
	for _, other := range slices.Sorted(maps.Keys(filesOfType)) {
		files := filesOfType[other]
		findings = append(findings, Finding{
			Kind: FilesTypeMismatch, Column: column.name, PhysicalType: other, Files: files,
			Message: fmt.Sprintf("column '%s' is %s in the newest load but %s in %s",
				column.name, column.portable, other, nameFiles(files)),
		})
	}
	if lacking != nil {
		findings = append(findings, Finding{
			Kind: FilesMissingColumn, Column: column.name, Files: lacking,
			Message: fmt.Sprintf("column '%s' is absent from %s", column.name, nameFiles(lacking)),
		})
	}
	return findings
}

func nameFiles(files []string) string {
	const named = 3
	switch n := len(files); {
	case n == 1:
		return "1 file: " + files[0]
	case n <= named:
		return fmt.Sprintf("%d files: %s", n, strings.Join(files, ", "))
	default:
		return fmt.Sprintf("%d files: %s and %d more", n, strings.Join(files[:named], ", "), n-named)
	}
}
