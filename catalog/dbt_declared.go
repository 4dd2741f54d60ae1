package catalog

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"driftline/catalog/internal/format/dbtyaml"
	"driftline/model"
	"driftline/model/contract"
	"driftline/model/dbt"
)

// Contracts compares what the project's YAML declares with what a sweep of its entries saw.
// ages is by an entry's name, and nil if freshness was not asked for.
func (d *DBTProject) Contracts(entries []model.CheckedEntry, ages map[string]dbt.Age) contract.Report {
	var report contract.Report
	var absent []contract.Problem // documented columns come last, as a project may have hundreds
	notAsked := 0
	for _, entry := range entries {
		n := d.byName[entry.Name]
		if n == nil || entry.Fault != nil || entry.Verdict() == "" {
			continue
		}
		place, recording, live := d.declaration(n), entry.Recordings[0], entry.Judgements[0].Live
		if live.Fault != nil && entry.Verdict() == model.Unrecorded { // it was never built
			continue
		}
		table := contract.Table{
			Resource: entry.Name, Relation: recording.Name, Source: n.SourceName, Key: n.ID,
			Enforced: n.ContractEnforced, File: place.File, Line: place.Line,
		}
		engine := cmp.Or(recording.Request.Source.Connection.Engine, d.engine())
		absent = append(absent, n.JudgeColumns(&table, engine, live, place.LineOf)...)
		age, wasRead := ages[entry.Name]
		if wasRead && table.Read() {
			report.Warnings = append(report.Warnings, n.Freshness.Judge(&table, age)...)
		}
		if ages == nil && n.Freshness.IsSet() {
			notAsked++
		}
		if n.DeclaresTypes() || wasRead && table.Freshness != "" || table.Read() && len(table.Findings) > 0 {
			report.Tables = append(report.Tables, table)
		}
	}
	if notAsked > 0 {
		report.Warnings = append(report.Warnings, contract.Problem{
			Message: fmt.Sprintf("the freshness of %s was not checked; --rows checks it", english.Plural(notAsked, "source", "")),
		})
	}
	report.Warnings = append(report.Warnings, absent...)
	return report
}

// FreshnessProbe says where to find when a source was last loaded: the greatest value of a column of what source gives.
// The column is "" if the entry sets no limit on its age.
func (d *DBTProject) FreshnessProbe(name string) (source model.Source, column string, err error) {
	n := d.byName[name]
	if n == nil || !n.Freshness.IsSet() {
		return source, "", nil
	}
	request, fault := d.request(n)
	if fault != nil {
		return source, "", fault
	}
	return n.FreshnessProbe(request.Source)
}

// Declare writes the YAML that would declare the live columns of some entries, each of which must have been read.
func (d *DBTProject) Declare(entries []model.CheckedEntry) (string, error) {
	var tables []dbtyaml.Table
	for _, entry := range entries {
		if entry.Fault != nil {
			return "", errors.New(entry.Fault.Message)
		}
		live := entry.Judgements[0].Live
		if live.Fault != nil {
			return "", fmt.Errorf("%s could not be read: %s", entry.Name, live.Fault.Message)
		}
		tables = append(tables, dbtyaml.Table{Node: d.byName[entry.Name], Live: live.Schema})
	}
	text, err := dbtyaml.Declare(d.engine(), tables)
	return string(text), err
}
