package watchlog

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"driftline/model/report"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/output/reportfile"
)

// text starts each event's line with its time, and indents what explains it.
type text struct{}

func (text) start(w *bytes.Buffer, r report.Report) error {
	err := console.CheckText(w, r)
	fmt.Fprintf(w, "\n%s watching; only changes are printed from here on\n", stamp(r.At))
	return err
}

func (text) changes(w *bytes.Buffer, at time.Time, r report.Report, changes []change, resumed bool) error {
	if resumed {
		fmt.Fprintln(w, stamp(at), "checking again")
	}
	for _, c := range changes {
		subject := c.Path
		if c.Name != "" {
			subject = c.Name + " (" + c.Path + ")"
		}
		fmt.Fprintln(w, stamp(at), plain.Escape(subject+": "+c.words()))
		for _, finding := range c.Findings {
			fmt.Fprintln(w, indented(finding))
		}
	}
	fmt.Fprintln(w, stamp(at), console.CheckOutcome(r))
	return nil
}

func (text) failure(w *bytes.Buffer, at time.Time, message string) error {
	fmt.Fprintf(w, "%s FAIL (exit 1): the check could not start, and will be tried again\n%s\n",
		stamp(at), indented(message))
	return nil
}

func indented(message string) string {
	return "    " + strings.ReplaceAll(plain.EscapeLines(message), "\n", "\n    ")
}

func (c change) words() string {
	before, now := reportfile.StateWord(c.before), reportfile.StateWord(c.State)
	switch {
	case before == "":
		return "new, " + now
	case now == "":
		return "no longer checked, was " + before
	case now == before:
		return "still " + now + ", with other findings"
	}
	return before + " -> " + now
}
