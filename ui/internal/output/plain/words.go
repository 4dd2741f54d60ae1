package plain

import (
	"cmp"
	"errors"
	"strings"

	"driftline/model"
)

// Kinds and faults are stored under xorq's names, which JSON and check-sources must keep.
// All other text for people takes its words from here.

var kindWords = map[string]string{model.DatabaseTable: "table", model.FileRead: "file", model.TableList: "tables"}

// Kind names a recording's kind, as in "table" or "file".
func Kind(kind string) string { return cmp.Or(kindWords[kind], kind) }

// Reason says what went wrong, with no class name. Like a message, it is not yet escaped.
func Reason(fault *model.Fault) string {
	switch {
	case fault.Class == "KeyError" && strings.HasPrefix(fault.Message, "'"): // xorq gives only the name
		return "the environment variable " + strings.Trim(fault.Message, "'") + " is not set"
	case fault.Class == "BadZipFile" && fault.Message == "File is not a zip file":
		return "the entry's file is damaged: it is not a zip archive"
	}
	return fault.Message
}

// NothingExternal says why an entry has no source to check.
func NothingExternal(entry model.Entry) string {
	held := entry.Pinned
	for _, bundle := range entry.Bundled {
		held += bundle.Count
	}
	if held == 0 {
		return "no external sources"
	}
	return "no external sources (" + Count(held, "source") + " stored with the entry)"
}

// Reworded takes the text of err, and puts the [Reason] of a fault that it wraps in place of that fault's own spelling.
func Reworded(text string, err error) string {
	if fault, ok := errors.AsType[*model.Fault](err); ok {
		return strings.Replace(text, fault.Error(), Reason(fault), 1)
	}
	return text
}

var failureWords = map[string]string{
	"ConfigError": "the settings are wrong", "DataIntegrityError": "the data breaks a requirement",
}

// Failure says in a few words what the type of a comparison's error means.
func Failure(errorType string) string {
	return cmp.Or(failureWords[errorType], "could not be compared")
}

// Message is the text of err for people.
func Message(err error) string { return Reworded(err.Error(), err) }
