package saved

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"testing"
	"time"

	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/reportfile"
)

// FuzzSavedReport holds that whatever opens as a report can be shown in every format, with one verdict.
func FuzzSavedReport(f *testing.F) {
	for _, name := range []string{"report-v1.json", "migration-v1.json"} {
		sample, err := os.ReadFile("../../../../testdata/formats/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(sample)
	}
	f.Add([]byte(`{"version": 1, "exit_code": 2, "contracts": [{"path": "selects-nothing.toml"}]}`))
	f.Add([]byte(`{"version": 1, "exit_code": 3, "rows": [{"detail": {"top_columns": -1, "summary": {"changed": 1, "keys": ["id"], "columns": [{"name": "a", "mismatches": 1}]},
		"rows": [{"kind": "changed", "key": [{"text": "1"}], "cells": [{"column": "a", "differs": true, "source": {"text": "x"}, "target": {"null": true}}]}]}}]}`))
	f.Add([]byte(`{"version": 1, "exit_code": 3, "sources": [{"entries": {"e": {"leaves": [{"state": "changed", "recorded": {"a": "int64"}, "live": {"a": "string"},
		"detail": {"table": ["t"], "column_lines": [4], "history": [{"id": 1, "missing": true}]}}]}}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Parse(data, time.Unix(0, 0))
		if err != nil {
			return
		}
		var again bytes.Buffer
		if err := Write(&again, r); err != nil {
			t.Fatal(err)
		}
		if back, err := Parse(again.Bytes(), time.Unix(0, 0)); err != nil ||
			back.ExitCode() != r.ExitCode() {
			t.Errorf("saved again, it gives %d, %v", back.ExitCode(), err)
		}
		_, htmlErr := reportfile.HTML(r, 9)
		_, metricsErr := reportfile.Metrics(r, "1")
		if textErr := console.CheckText(io.Discard, r); htmlErr != nil || metricsErr != nil || textErr != nil ||
			len(reportfile.Markdown(r, 9)) == 0 {
			t.Errorf("a format fails: %v, %v, %v", htmlErr, metricsErr, textErr)
		}
		var suites struct {
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
		}
		if text, _ := reportfile.JUnit(r); xml.Unmarshal(text, &suites) != nil ||
			(suites.Failures+suites.Errors > 0) != (r.ExitCode() != 0) {
			t.Errorf("the gate exits %d, and JUnit says:\n%s", r.ExitCode(), text)
		}
		if annotations := reportfile.Annotations(r, ""); r.ExitCode() != 0 &&
			!bytes.Contains(annotations, []byte("::error ")) {
			t.Errorf("the gate exits %d, and the annotations are:\n%s", r.ExitCode(), annotations)
		}
	})
}
