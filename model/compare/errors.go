package compare

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"driftline/model/redact"
)

// A ConfigError reports settings that are invalid, or that do not fit the data's columns.
type ConfigError struct {
	Message string
	// Faults locate each bad field, when the settings themselves are at fault.
	Faults []FieldFault
}

// A FieldFault is one bad field of a configuration.
type FieldFault struct {
	// Path holds keys (string) and list positions (int), as in rules, 0, pad_zeros.
	Path    []any
	Message string
	// Line and Column count from 1, and are 0 when there is no file.
	Line, Column int
}

// Error gives the message, then a line for each fault.
func (e *ConfigError) Error() string {
	lines := []string{redact.Lines(e.Message)}
	for _, fault := range e.Faults {
		lines = append(lines, "  - "+redact.OneLine(fault.String()))
	}
	return strings.Join(lines, "\n")
}

// WithoutValues is Error, since settings and the names of columns are no values from the rows.
func (e *ConfigError) WithoutValues() string { return e.Error() }

// String spells f as in "[rules -> 0 -> pad_zeros]: must be 0 or more (line 7)".
func (f FieldFault) String() string {
	text := f.Message
	if len(f.Path) > 0 {
		steps := make([]string, len(f.Path))
		for i, step := range f.Path {
			steps[i] = fmt.Sprint(step)
		}
		text = "[" + strings.Join(steps, " -> ") + "]: " + text
	}
	if f.Line > 0 {
		text += fmt.Sprintf(" (line %d)", f.Line)
	}
	return text
}

// A DataIntegrityError reports rows that cannot be compared as configured: a
// repeated key, or a value that a cast cannot convert.
type DataIntegrityError struct {
	Side    Side
	Columns []string
	// Rows is how many rows are involved.
	Rows int64
	// Message names the cause, and shows a few of the values.
	Message string
}

// Error gives the message, on one line.
func (e *DataIntegrityError) Error() string { return redact.OneLine(e.Message) }

// WithoutValues words e from its other fields.
func (e *DataIntegrityError) WithoutValues() string {
	return fmt.Sprintf("%d rows of the %s repeat a key, or hold a value that a rule cannot convert, in %q; "+
		"`driftline run` shows which", e.Rows, e.Side, e.Columns)
}

// A ConnectorError reports a side that could not be read, or a result that could not be written.
type ConnectorError struct {
	// Side is empty when neither side is known to be the cause.
	Side Side
	// Message holds no secret.
	Message string
	// ValueFree is Message without what it may quote of the rows. Unless it is set, none of Message is vouched for.
	ValueFree string
}

// ConnectorErrorf returns an error that is worded as by [redact.Errorf].
func ConnectorErrorf(format string, args ...any) *ConnectorError {
	err := redact.Errorf(format, args...)
	return &ConnectorError{Message: err.Error(), ValueFree: redact.WithoutValues(err)}
}

// Error gives the message, on one line.
func (e *ConnectorError) Error() string { return redact.OneLine(e.Message) }

// WithoutValues gives ValueFree, on one line.
func (e *ConnectorError) WithoutValues() string {
	return redact.OneLine(cmp.Or(e.ValueFree, redact.HiddenReason))
}

func configErrorf(format string, args ...any) *ConfigError {
	return &ConfigError{Message: fmt.Sprintf(format, args...)}
}

// quoteNames lists names for a message, cutting a very long list short.
func quoteNames(names []string) string {
	const mostNames, longestName = 40, 80
	var quoted []string
	for _, name := range names[:min(len(names), mostNames)] {
		quoted = append(quoted, fmt.Sprintf("%.*q", longestName, name))
	}
	if len(names) > mostNames {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-mostNames)+" more")
	}
	return strings.Join(quoted, ", ")
}
