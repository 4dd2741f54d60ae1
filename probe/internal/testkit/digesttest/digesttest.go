// Package digesttest checks that a server's digests, against Postgres's, give the result of reading every row.
package digesttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftline/model/compare"
	"driftline/probe"
)

// A Result is all that a user could see of a comparison, but for its note on digests.
type Result struct {
	Summary compare.Summary
	Rows    []compare.Row
	Fault   string
}

// Check compares by digests and by streaming, and gives the note on digests.
func Check(t *testing.T, config compare.Config) (result Result, note string) {
	t.Helper()
	want, _ := ResultOf(t, config, probe.CompareOptions{NoDigest: true})
	if result, note = ResultOf(t, config, probe.CompareOptions{}); !reflect.DeepEqual(result, want) {
		t.Errorf("%s against %s, %s:\nby digests %.3000v\nstreaming  %.3000v",
			config.Source, config.Target, note, fmt.Sprintf("%+v", result), fmt.Sprintf("%+v", want))
	}
	if strings.Contains(note, "could not digest") || strings.Contains(note, "whose answer is known") {
		t.Errorf("%s: %.1500s", config.Source, note)
	}
	return result, note
}

// ResultOf compares once.
func ResultOf(t *testing.T, config compare.Config, opts probe.CompareOptions) (result Result, note string) {
	t.Helper()
	var log strings.Builder
	opts.Log = slog.New(slog.NewJSONHandler(&log, nil))
	c, err := probe.New(probe.Options{}).Compare(t.Context(), config, opts)
	if _, isConnector := errors.AsType[*compare.ConnectorError](err); isConnector {
		t.Fatalf("%.1500v", err)
	} else if err != nil {
		return Result{Fault: err.Error()}, ""
	}
	defer c.Close()
	if result.Rows, _, err = c.Rows(t.Context(), compare.RowFilter{}, 0, 1000); err != nil {
		t.Fatal(err)
	}
	for _, rows := range [][]compare.Row{result.Rows, c.Summary().Examples} { // NULL keys have no order among themselves
		slices.SortFunc(rows, func(a, b compare.Row) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	result.Summary, note = c.Summary(), noteOnDigests(t, log.String())
	result.Summary.Notes = append([]string{},
		slices.DeleteFunc(result.Summary.Notes, func(text string) bool { return text == note })...)
	return result, note
}

// noteOnDigests finds in a log what became of digests in the end.
func noteOnDigests(t *testing.T, log string) (note string) {
	for line := range strings.Lines(log) {
		var record struct{ Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(record.Msg, "digests") {
			note = record.Msg
		}
	}
	return note
}

// BeforeFetching has a comparison call change once, after the tables are digested and before any row is fetched.
func BeforeFetching(change func()) probe.CompareOptions {
	var stages []string
	return probe.CompareOptions{Progress: func(progress compare.Progress) {
		stages = slices.Compact(append(stages, progress.Stage))
		if slices.Equal(stages, []string{"reading", "digesting", "reading"}) {
			stages = append(stages, "changed")
			change()
		}
	}}
}
