package console

import (
	"fmt"
	"io"
	"strings"

	"driftline/model/compare"
	"driftline/ui/internal/output/plain"
)

// Execution prints where a comparison would run and its statements, as an SQL script.
func Execution(w io.Writer, execution compare.Execution) error {
	var text strings.Builder
	fmt.Fprintf(&text, "-- It would run %s: %s.\n", plain.Escape(execution.Place), execution.Reason)
	for i, statement := range execution.Statements {
		fmt.Fprintf(&text, "\n-- %d. %s\n", i+1, statement.Purpose)
		for line := range strings.SplitSeq(statement.SQL+";", "\n") {
			fmt.Fprintln(&text, plain.Escape(line))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}
