package console

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"driftline/model"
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
			plain.Escape(oneLine(plain.Reason(table.Fault))))
	}
	return out.Flush()
}

func writeRecordedSource(out io.Writer, source app.RecordedSource, inNewEntry bool) {
	name := plain.Escape(plain.Kind(source.Before.Kind) + " " + source.Before.Name)
	switch {
	case inNewEntry && source.Added:
		fmt.Fprintf(out, "  %s: %s\n", name, contentsOf(source))
	case source.Added:
		fmt.Fprintf(out, "  %s: added to the entry, with %s\n", name, contentsOf(source))
	case source.Removed:
		fmt.Fprintf(out, "  %s: removed from the entry\n", name)
	case source.Before.Declarations == nil && source.Before.Schema.Equal(source.After):
		fmt.Fprintf(out, "  %s: now with %s\n", name, contentsOf(source))
	default:
		fmt.Fprintf(out, "  %s: changed\n", name)
		columns := ColumnChanges(source.Before.Schema, source.After)
		for _, line := range append(columns, DeclarationChanges(source.Before.Declarations, source.Declarations)...) {
			fmt.Fprintln(out, "    "+line)
		}
	}
	if unread := source.Declarations.Unread(); len(unread) > 0 {
		fmt.Fprintf(out, "    note: these could not be read, and will not be checked: %s\n", strings.Join(unread, ", "))
	}
	for _, used := range source.Before.Uses {
		if source.After.Index(used) < 0 {
			fmt.Fprintf(out, "    note: the entry used %s, which is gone\n", plain.Name(used))
		}
	}
}

// contentsOf counts what is kept of a source.
func contentsOf(source app.RecordedSource) string {
	columns, declared := plain.Count(len(source.After), "column"), len(source.Declarations)
	switch {
	case source.Before.Kind == model.TableList:
		return plain.Count(declared, "table")
	case source.Declarations == nil:
		return columns
	}
	return columns + " and " + plain.Count(declared-len(source.Declarations.Unread()), "constraint")
}
