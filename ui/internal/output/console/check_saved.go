package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"driftline/model/report"
)

// ParseCheck reads a document of `check --json`, saved at a given time, back into its report.
func ParseCheck(data []byte, at time.Time) (report.Report, error) {
	var head struct {
		Version  int
		ExitCode *int `json:"exit_code"`
	}
	err := json.Unmarshal(data, &head)
	switch _, otherJSON := errors.AsType[*json.UnmarshalTypeError](err); {
	case len(data) == 0:
		return report.Report{}, errors.New("it is empty, as when the check that was to print it could not start")
	case err != nil && !otherJSON:
		return report.Report{}, fmt.Errorf("it is damaged or cut short: %w", err)
	case head.Version > checkVersion:
		return report.Report{}, fmt.Errorf("it has format version %d, and this driftline reads up to %d; "+
			"install a newer driftline", head.Version, checkVersion)
	case head.Version < 1 || head.ExitCode == nil:
		return report.Report{}, errors.New("it is not a report; `driftline check --json` makes one, " +
			"and `driftline record` starts to watch a data file")
	}
	var doc CheckJSON
	if err := json.Unmarshal(data, &doc); err != nil {
		return report.Report{}, fmt.Errorf("it is damaged: %w", err)
	}
	r, err := doc.report(at)
	if err != nil {
		return report.Report{}, fmt.Errorf("it is damaged: %w", err)
	}
	return r, nil
}

func (doc CheckJSON) report(at time.Time) (report.Report, error) {
	r := report.Report{Policy: doc.Policy, At: at}
	for _, item := range doc.Sources {
		catalog, err := item.catalog(at)
		if err != nil {
			return r, err
		}
		r.Sources = append(r.Sources, catalog)
	}
	for _, item := range doc.Contracts {
		r.Contracts = append(r.Contracts, report.Contracts{Path: item.Path, Report: item.Detail, Error: item.Error})
	}
	for _, item := range doc.Rows {
		comparison, err := item.comparison()
		if err != nil {
			return r, err
		}
		r.Rows = append(r.Rows, comparison)
	}
	for _, path := range doc.RowsNotRun {
		r.Rows = append(r.Rows, report.Comparison{Path: path})
	}
	switch {
	case len(r.Sources)+len(r.Contracts)+len(r.Rows) == 0:
		return r, errors.New("it holds no result")
	case r.ExitCode() != doc.ExitCode:
		return r, fmt.Errorf("its results give exit code %d, and it says %d", r.ExitCode(), doc.ExitCode)
	}
	return r, nil
}

func (item rowsItem) comparison() (report.Comparison, error) {
	detail := item.Detail
	c := report.Comparison{
		Path: item.Path, Source: detail.Source, Target: detail.Target, SourceType: detail.SourceType,
		TargetType: detail.TargetType,
		Summary:    detail.Summary, Rows: detail.Rows, TopColumns: max(detail.TopColumns, 0), Error: item.Error,
	}
	if c.Summary == nil {
		c.Rows = nil
		return c, nil
	}
	for _, row := range append(c.Summary.Examples, c.Rows...) {
		if len(row.Key) != len(c.Summary.Keys) {
			return c, fmt.Errorf("a row of %s does not have its key", c.Path)
		}
	}
	return c, nil
}
