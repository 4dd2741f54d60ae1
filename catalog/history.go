package catalog

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"driftline/catalog/internal/format/history"
	"driftline/model"
	"driftline/model/contract"
)

// A History is the path of a log of the schemas that probes saw. Any number of
// programs may use one at once. A damaged or newer one is an error, and is left as it is.
type History string

// UserHistory returns the history in the user's state folder, or "" if there is no home folder.
func UserHistory() History {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		state = filepath.Join(home, ".local", "state")
	}
	return History(filepath.Join(state, "driftline", "history.sqlite"))
}

// Append notes what was seen for each request. The log grows only when a schema changes.
func (h History) Append(ctx context.Context, reqs []model.Request, seen []model.Observation) error {
	return history.Log(h).Append(ctx, reqs, seen)
}

// Timelines returns what has been seen of each request's source.
func (h History) Timelines(ctx context.Context, reqs []model.Request) ([]model.Timeline, error) {
	return history.Log(h).Timelines(ctx, reqs)
}

// Sources returns the name of every source in the log, sorted, and its timeline.
func (h History) Sources(ctx context.Context) (names []string, timelines []model.Timeline, err error) {
	return history.Log(h).Sources(ctx)
}

// AppendMeasures notes the number that each rule of a data contract measured. There is a list of rules for each source.
func (h History) AppendMeasures(
	ctx context.Context, at time.Time, sources []model.Source, rules [][]contract.Rule,
) error {
	return history.Log(h).AppendMeasures(ctx, at, sources, rules)
}

// Measures returns the latest numbers that were measured of each source, by the ID of the rule and oldest first.
func (h History) Measures(ctx context.Context, sources []model.Source) ([]map[string][]contract.Sample, error) {
	return history.Log(h).Measures(ctx, sources)
}
