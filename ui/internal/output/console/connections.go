package console

import (
	"fmt"
	"io"
	"strings"

	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

// ConnectionsCaveat is what a test of connections that passes has not shown.
const ConnectionsCaveat = "One source was tried on each connection, so this says nothing of the rights on the others."

// ConnectionsExitCode is 2 if any step failed, as for a source that is unreachable.
func ConnectionsExitCode(tests []app.ConnectionTest) int {
	if failedConnections(tests) > 0 {
		return 2
	}
	return 0
}

func failedConnections(tests []app.ConnectionTest) (n int) {
	for _, test := range tests {
		if test.Failure() != nil {
			n++
		}
	}
	return n
}

// ConnectionsText prints each connection's steps, and then how many connections failed.
func ConnectionsText(w io.Writer, tests []app.ConnectionTest) error {
	var text strings.Builder
	for _, test := range tests {
		text.WriteString(plain.Escape(test.Name()))
		if test.Path != "" && test.Path != test.Name() {
			text.WriteString(" (" + plain.Escape(test.Path) + ")")
		}
		text.WriteString("\n")
		for _, step := range test.Steps {
			line := fmt.Sprintf("  %-7s  %-10s  %s", step.Outcome, step.Name, plain.Escape(step.Detail))
			text.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		text.WriteString("\n")
	}
	failed := failedConnections(tests)
	fmt.Fprintf(&text, "%s, %d failed\n", plain.Count(len(tests), "connection"), failed)
	if failed < len(tests) {
		text.WriteString(ConnectionsCaveat + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// ConnectionsDocument is the JSON of the same tests.
func ConnectionsDocument(tests []app.ConnectionTest) any {
	type step struct {
		Name    string `json:"name"`
		Outcome string `json:"outcome"`
		Class   string `json:"error_type,omitempty"`
		Detail  string `json:"detail,omitempty"`
	}
	type connection struct {
		Source     string `json:"source"`
		Engine     string `json:"engine,omitempty"`
		Path       string `json:"path,omitempty"`
		FailedStep string `json:"failed_step,omitempty"`
		Steps      []step `json:"steps"`
	}
	connections := make([]connection, len(tests))
	for i, test := range tests {
		c := connection{Source: test.Name(), Engine: string(test.Source.Connection.Engine), Path: test.Path}
		if failure := test.Failure(); failure != nil {
			c.FailedStep = failure.Name
		}
		for _, s := range test.Steps {
			c.Steps = append(c.Steps, step{s.Name, string(s.Outcome), s.Class, s.Detail})
		}
		connections[i] = c
	}
	return struct {
		Version     int          `json:"version"`
		ExitCode    int          `json:"exit_code"`
		Connections []connection `json:"connections"`
		Caveat      string       `json:"caveat"`
	}{1, ConnectionsExitCode(tests), connections, ConnectionsCaveat}
}
