package dbt

import "time"

// A Run is what run_results.json says of the last command. The zero value stands for no such file.
type Run struct {
	// Command is such as "build" or "test".
	Command string
	// At is when the file was written.
	At time.Time
	// Statuses has one such as "success", "error" or "skipped" for the ID of each node that the command took up.
	Statuses map[string]string
}

// Builds reports whether the command makes the tables of the nodes of this kind that it selects.
func (r Run) Builds(kind Kind) bool {
	return r.Command == "build" || r.Command == map[Kind]string{Model: "run", Seed: "seed", Snapshot: "snapshot"}[kind]
}
