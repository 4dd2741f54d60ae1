package probe_test

import (
	"context"
	"fmt"
	"log"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/report"
	"driftline/probe"
)

// This checks an entry as `driftline check --fail-on breaking` does. Its file has gained a column.
func ExampleProber_Observe() {
	entries, err := catalog.Open("testdata/project")
	if err != nil {
		log.Fatal(err)
	}
	entry := entries.Entry("rates").Unjudged()
	recording := entry.Recordings[0]
	seen, err := probe.New(probe.Options{}).Observe(context.Background(), recording.Request)
	if err != nil {
		log.Fatal(err)
	}
	entry.Judgements[0] = recording.Judge(seen[0])
	fmt.Printf("recorded: %s\nlive:     %s\n", recording.Schema, seen[0].Schema)

	gate := report.Report{
		Sources: []report.Catalog{{Entries: []model.CheckedEntry{entry}}},
		Policy:  report.Policy{AllowAdded: true},
	}
	fmt.Println(entry.Verdict(), gate.State(), gate.ExitCode())
	// Output:
	// recorded: currency string, rate float64
	// live:     currency string, rate float64, day string
	// changed additive 0
}
