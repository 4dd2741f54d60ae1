package app

import (
	"errors"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/model/report"
	"driftline/ui/internal/output/plain"
)

// FailureOf names the kind of an error from a row comparison as Veridelta does.
func FailureOf(err error) *report.Failure {
	failure := &report.Failure{Type: "ConnectorError", Message: messageOf(err)}
	if _, ok := errors.AsType[*compare.ConfigError](err); ok {
		failure.Type = "ConfigError"
	} else if _, ok := errors.AsType[*compare.DataIntegrityError](err); ok {
		failure.Type = "DataIntegrityError"
	}
	return failure
}

// FailureWithoutValues is [FailureOf] for where no value from the data may be shown.
func FailureWithoutValues(err error) *report.Failure {
	failure := FailureOf(err)
	failure.Message = plain.Reworded(redact.WithoutValues(err), err)
	return failure
}

// HideFaultValues takes out of the entries' faults what a reader may have quoted of the data.
func HideFaultValues(entries []model.CheckedEntry) {
	for _, entry := range entries {
		for i := range entry.Judgements {
			live := &entry.Judgements[i].Live
			live.Fault = live.Fault.WithoutValues()
		}
	}
}
