package watchlog

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"driftline/model/report"
	"driftline/ui/internal/output/saved"
)

const version = 1

// jsonLines writes one object on each line.
type jsonLines struct{}

// An event has the keys of every line. ExitCode is what one check would have exited with at that time.
type event struct {
	Version  int    `json:"version"`
	Time     string `json:"time"`
	Event    string `json:"event"`
	ExitCode int    `json:"exit_code"`
}

func (jsonLines) start(w *bytes.Buffer, r report.Report) error {
	var document bytes.Buffer
	if err := saved.Write(&document, r); err != nil {
		return err
	}
	return writeLine(w, struct {
		event
		Report json.RawMessage `json:"report"`
	}{event{version, stamp(r.At), "start", r.ExitCode()}, document.Bytes()})
}

type changeEvent struct {
	event
	Depth    string        `json:"depth"`
	Path     string        `json:"path"`
	Name     string        `json:"name"`
	From     *report.State `json:"from"`
	To       *report.State `json:"to"`
	Findings []string      `json:"findings"`
}

func (jsonLines) changes(w *bytes.Buffer, at time.Time, r report.Report, changes []change, resumed bool) error {
	exitCode := r.ExitCode()
	if resumed {
		if err := writeLine(w, event{version, stamp(at), "resume", exitCode}); err != nil {
			return err
		}
	}
	for _, c := range changes {
		err := writeLine(w, changeEvent{
			event: event{version, stamp(at), "change", exitCode},
			Depth: strings.ToLower(c.Depth), Path: c.Path, Name: c.Name,
			From: orNull(c.before), To: orNull(c.State), Findings: append([]string{}, c.Findings...),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (jsonLines) failure(w *bytes.Buffer, at time.Time, message string) error {
	return writeLine(w, struct {
		event
		Message string `json:"message"`
	}{event{version, stamp(at), "error", 1}, message})
}

func orNull(state report.State) *report.State {
	if state == "" {
		return nil
	}
	return &state
}

func writeLine(w *bytes.Buffer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
