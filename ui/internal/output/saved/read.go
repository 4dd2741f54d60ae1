package saved

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/model/report"
)

const largestReport = 512 << 20

// IsReport reports whether path is to be opened as a saved report, and not as a project.
func IsReport(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(path), ".json")
}

// Open reads the report at path. Its time is that of the file.
func Open(path string) (report.Report, error) {
	info, err := os.Stat(path)
	if err != nil {
		return report.Report{}, err
	}
	if info.Size() > largestReport {
		return report.Report{}, fmt.Errorf("%s is larger than a report may be, %d MiB", path, largestReport>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil { // PowerShell's > writes UTF-16
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return report.Report{}, err
	}
	r, err := Parse(data, info.ModTime())
	if err != nil {
		return report.Report{}, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Parse reads a report that was saved at a given time.
func Parse(data []byte, at time.Time) (report.Report, error) {
	var head struct {
		Version  int
		ExitCode *int `json:"exit_code"`
		Sources  json.RawMessage
		// Only a migration has this key.
		SourceOnly json.RawMessage `json:"source_only_tables"`
	}
	err := json.Unmarshal(data, &head)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case len(data) == 0:
		return report.Report{}, errors.New("it is empty, as when the check that was to print it could not start")
	case err != nil && !otherJSON:
		return report.Report{}, fmt.Errorf("it is damaged or cut short: %w", err)
	case head.Version > version && (head.ExitCode != nil || head.Sources != nil || head.SourceOnly != nil):
		return report.Report{}, fmt.Errorf("it has format version %d, and this driftline reads up to %d; "+
			"install a newer driftline", head.Version, version)
	case head.SourceOnly != nil:
		return parseAs[migrationDocument](data, at)
	case head.Version < 1 || head.ExitCode == nil:
		return report.Report{}, errors.New("it is not a report; `driftline check --json` makes one, " +
			"as does `driftline diff --json` of every table, and `driftline record` starts to watch a data file")
	}
	return parseAs[document](data, at)
}

type anyDocument interface {
	report(at time.Time) (report.Report, error)
}

func parseAs[Document anyDocument](data []byte, at time.Time) (report.Report, error) {
	var doc Document
	if err := json.Unmarshal(data, &doc); err != nil {
		return report.Report{}, fmt.Errorf("it is damaged: %w", err)
	}
	r, err := doc.report(at)
	if err != nil {
		return report.Report{}, fmt.Errorf("it is damaged: %w", err)
	}
	return r, nil
}

func (doc document) report(at time.Time) (report.Report, error) {
	r := report.Report{Policy: doc.Policy, At: at}
	for _, item := range doc.Sources {
		catalog, err := item.catalog(at)
		if err != nil {
			return r, err
		}
		r.Sources = append(r.Sources, catalog)
	}
	for _, item := range doc.Contracts {
		r.Contracts = append(r.Contracts, report.Contracts{
			Path: item.Path, Report: item.Detail, Error: item.Error, DBT: item.DBT, ODCS: item.ODCS,
		})
	}
	for _, item := range doc.Rows {
		comparison, err := item.Detail.comparison(item.Path, item.Error)
		if err != nil {
			return r, err
		}
		r.Rows = append(r.Rows, comparison)
	}
	for _, path := range doc.RowsNotRun {
		r.Rows = append(r.Rows, report.Comparison{Path: path})
	}
	for _, item := range doc.Migrations {
		migration, err := item.migration()
		if err != nil {
			return r, err
		}
		r.Migrations = append(r.Migrations, migration)
	}
	switch {
	case len(r.Sources)+len(r.Contracts)+len(r.Rows)+len(r.Migrations) == 0:
		return r, errors.New("it holds no result")
	case r.ExitCode() != doc.ExitCode:
		return r, fmt.Errorf("its results give exit code %d, and it says %d", r.ExitCode(), doc.ExitCode)
	}
	return r, nil
}

func (detail rowsDetail) comparison(path string, failure *report.Failure) (report.Comparison, error) {
	c := report.Comparison{
		Path: path, Error: failure, Summary: detail.Summary, Rows: detail.Rows,
		Source: detail.Source, Target: detail.Target, SourceType: detail.SourceType, TargetType: detail.TargetType,
		TopColumns: max(detail.TopColumns, 0), OwnLayout: detail.OwnLayout,
	}
	if failure != nil {
		c.Summary = nil
	}
	if c.Summary == nil {
		c.Rows = nil
		return c, nil
	}
	for _, row := range slices.Concat(c.Summary.Examples, c.Rows) {
		if len(row.Key) != len(c.Summary.Keys) {
			return c, fmt.Errorf("a row of %s does not have its key", c.Path)
		}
	}
	return c, nil
}
