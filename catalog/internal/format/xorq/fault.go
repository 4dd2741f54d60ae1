package xorq

import (
	"errors"
	"fmt"
	"io/fs"

	"driftline/model"
)

// defect is an error with the class that xorq's reports give it.
func defect(class, format string, args ...any) error {
	return &model.Fault{Verdict: model.Unreadable, Class: class, Message: fmt.Sprintf(format, args...)}
}

// faultOf takes an error as a defect of the entry unless it carries a verdict.
func faultOf(err error) *model.Fault {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return fault
	}
	class := "ValueError"
	switch {
	case errors.Is(err, fs.ErrNotExist):
		class = "FileNotFoundError"
	case errors.Is(err, fs.ErrPermission):
		class = "PermissionError"
	}
	return &model.Fault{Verdict: model.Unreadable, Class: class, Message: err.Error()}
}
