package app

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"driftline/model/compare"
	"driftline/model/report"
)

// FailureOf names the kind of an error from a row comparison as Veridelta does.
func FailureOf(err error) *report.Failure {
	failure := &report.Failure{Type: "ConnectorError", Message: err.Error()}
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
	if integrity, ok := errors.AsType[*compare.DataIntegrityError](err); ok {
		failure.Message = fmt.Sprintf("%d rows of the %s repeat a key, or hold a value that a rule cannot convert, "+
			"in %q; `driftline run` shows which",
			integrity.Rows, integrity.Side, integrity.Columns)
	} else if failure.Type == "ConnectorError" {
		failure.Message = WithoutValues(failure.Message)
	}
	return failure
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B'.*'\B`)

// WithoutValues drops what a reader's error may quote of the data.
func WithoutValues(message string) string {
	message, _, _ = strings.Cut(message, "\n")
	return quotedText.ReplaceAllString(message, "[value hidden]")
}
