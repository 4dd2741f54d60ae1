package console

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
)

// RecordText says what `record` wrote, and for an update what it accepted.
func RecordText(w io.Writer, recorded app.Recorded) error {
	out := bufio.NewWriter(w)
	outcome := "Updated"
	switch {
	case recorded.Created:
		outcome = "Recorded"
	case !slices.ContainsFunc(recorded.Sources, app.RecordedSource.Changed):
		outcome = "Nothing to update for"
	}
	fmt.Fprintf(out, "%s %s in %s\n", outcome, plain.Name(recorded.Name), plain.Escape(recorded.Path))
	for _, source := range recorded.Sources {
		if source.Changed() {
			writeRecordedSource(out, source, recorded.Created)
		}
	}
	for _, table := range recorded.Skipped {
		fmt.Fprintf(out, "  %s: not recorded\n    %s\n", plain.Escape(table.Name.String()),
			plain.Escape(oneLine(table.Fault.Error())))
	}
	return out.Flush()
}

func writeRecordedSource(out io.Writer, source app.RecordedSource, inNewEntry bool) {
	name := plain.Escape(source.Before.Kind + " " + source.Before.Name)
	switch {
	case inNewEntry && source.Added:
		fmt.Fprintf(out, "  %s: %s\n", name, plain.Count(len(source.After), "column"))
	case source.Added:
		fmt.Fprintf(out, "  %s: added to the entry, with %s\n", name, plain.Count(len(source.After), "column"))
	case source.Removed:
		fmt.Fprintf(out, "  %s: removed from the entry\n", name)
	default:
		fmt.Fprintf(out, "  %s: changed\n", name)
		for _, line := range ColumnChanges(source.Before.Schema, source.After) {
			fmt.Fprintln(out, "    "+line)
		}
	}
	for _, used := range source.Before.Uses {
		if source.After.Index(used) < 0 {
			fmt.Fprintf(out, "    note: the entry used %s, which is gone\n", plain.Name(used))
		}
	}
}
