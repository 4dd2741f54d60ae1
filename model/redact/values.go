package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
)

// An Error can word itself without any value from the rows. Any other error is
// taken to quote the data, since a database or a decoder may put a value anywhere in its message.
type Error interface {
	error
	WithoutValues() string
}

// HiddenReason stands in for an error that may quote the data.
const HiddenReason = "the reason is hidden, because it may quote the data"

const hiddenValue = "[value hidden]"

// Errorf is [fmt.Errorf] for a message that is known to hold no value from the
// rows, but for the arguments that are wrapped in [Value] and those that are errors.
func Errorf(format string, args ...any) error {
	return &worded{full: fmt.Errorf(format, args...), format: format, args: args}
}

type worded struct {
	full   error
	format string
	args   []any
}

func (e *worded) Error() string { return e.full.Error() }
func (e *worded) Unwrap() error { return e.full }

func (e *worded) WithoutValues() string {
	args := slices.Clone(e.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case value:
			args[i] = verbatim(hiddenValue)
		case error:
			args[i] = verbatim(WithoutValues(arg))
		}
	}
	return fmt.Errorf(e.format, args...).Error()
}

// Value marks an argument of [Errorf] as coming from the rows. It prints as v does.
func Value(v any) fmt.Formatter { return value{v} }

type value struct{ v any }

func (v value) Format(state fmt.State, verb rune) {
	fmt.Fprintf(state, fmt.FormatString(state, verb), v.v)
}

// verbatim prints as it is under any verb, %w included.
type verbatim string

func (v verbatim) Error() string                  { return string(v) }
func (v verbatim) Format(state fmt.State, _ rune) { fmt.Fprint(state, string(v)) }

// NoValues vouches that err quotes no row, as when none has been read yet. It keeps nil as nil.
func NoValues(err error) error {
	if err == nil {
		return nil
	}
	return vouched{err}
}

type vouched struct{ error }

func (v vouched) Unwrap() error         { return v.error }
func (v vouched) WithoutValues() string { return v.Error() }

type withSQLState interface {
	error
	SQLState() string
}

// WithoutValues words err from those of its parts that are known to hold no value from the rows.
func WithoutValues(err error) string {
	if known, ok := errors.AsType[Error](err); ok {
		return known.WithoutValues()
	}
	if onNetwork, ok := errors.AsType[*net.OpError](err); ok {
		return onNetwork.Error()
	}
	if onFile, ok := errors.AsType[*fs.PathError](err); ok {
		return onFile.Op + ": " + onFile.Err.Error() // a query may make a path of a value
	}
	if onServer, ok := errors.AsType[withSQLState](err); ok {
		return HiddenReason + " (SQLSTATE " + onServer.SQLState() + ")"
	}
	return HiddenReason
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

// OneLine spells out the line breaks in text, so that nothing in it can start a line of a log.
func OneLine(text string) string { return lineBreaks.Replace(text) }

// Lines is [OneLine] for a message of ours, which indents each line after its first.
func Lines(message string) string {
	const lineBreak = "\n  "
	lines := strings.Split(message, lineBreak)
	for i, line := range lines {
		lines[i] = OneLine(line)
	}
	return strings.Join(lines, lineBreak)
}
