package driver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"

	"driftline/model"
	"driftline/model/redact"
)

// An Error says what a failed probe proves. Any other error is taken as
// [model.Unreachable], because a source that does not answer may be unchanged.
type Error struct {
	Verdict model.Verdict
	Class   string // one word that reports put before the message; may be empty
	Hint    string // what to try next; may be empty
	Err     error
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + "; " + e.Hint
}

// WithoutValues implements [redact.Error]. A hint never quotes the data.
func (e *Error) WithoutValues() string {
	return (&Error{Err: errors.New(redact.WithoutValues(e.Err)), Hint: e.Hint}).Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Missing reports that the back end answered and has no such table or file.
func Missing(format string, args ...any) error {
	return &Error{Verdict: model.TableMissing, Class: "NotFoundError", Err: redact.NoValues(fmt.Errorf(format, args...))}
}

// BrokenView reports that a view is there, and that the database says it cannot run,
// as when a column under it was renamed. That is drift, and no lost connection.
func BrokenView(err error) error { return &Error{Verdict: model.Changed, Err: err} }

// IsProof reports whether an error is the back end's own word that a source has drifted.
func IsProof(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Verdict.Drifted()
}

// FaultOf turns an error from reading source into a fault with no secret in it.
func FaultOf(err error, source model.Source) *model.Fault {
	fault := &model.Fault{Verdict: model.Unreachable, Class: classOf(err), Message: source.Redact(err.Error())}
	if valueFree := source.Redact(redact.WithoutValues(err)); valueFree != fault.Message {
		fault.ValueFree = valueFree
	}
	if e, ok := errors.AsType[*Error](err); ok {
		fault.Verdict = fault.Verdict.Worse(e.Verdict)
		if e.Class != "" {
			fault.Class = e.Class
		}
	}
	return fault
}

func classOf(err error) string {
	_, onNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "TimeoutError"
	case errors.Is(err, context.Canceled):
		return "CancelledError"
	case onNetwork:
		return "ConnectionError"
	case errors.Is(err, fs.ErrNotExist):
		return "FileNotFoundError"
	case errors.Is(err, fs.ErrPermission):
		return "PermissionError"
	}
	return "ReadError"
}
