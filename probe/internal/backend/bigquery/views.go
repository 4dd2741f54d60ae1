package bigquery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	client "google.golang.org/api/bigquery/v2"

	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
)

// viewSchema makes a dry run, which is free. The schema that BigQuery lists for a view is the one
// that it had when it was created, whatever has become of its tables since.
func (s *server) viewSchema(
	ctx context.Context, name []string, view *client.ViewDefinition,
) (*client.TableSchema, error) {
	// With no row wanted, a table under the view asks for no partition filter.
	job := s.jobOf("SELECT * FROM " + s.Quote(name...) + " WHERE FALSE LIMIT 0")
	if view != nil && view.UseLegacySql { // which GoogleSQL cannot select from
		job = s.jobOf(view.Query)
		job.Configuration.Query.UseLegacySql = new(true)
		job.Configuration.Query.UserDefinedFunctionResources = view.UserDefinedFunctionResources
	}
	statistics, err := s.dryRun(ctx, job)
	if err == nil {
		return statistics.Schema, nil
	}
	fault := s.Classify(err)
	switch {
	case fault == nil:
		return nil, err
	case isBroken(err):
		return nil, driver.BrokenView(fault.Err)
	case fault.Class == "PermissionError" && strings.Contains(fault.Err.Error(), "bigquery.jobs.create"):
		return nil, warehouse.Denied(fmt.Errorf("a view's columns take a dry run, and %w", fault.Err),
			"grant BigQuery Job User on "+s.billed()+", or name another billing_project")
	}
	return nil, fault
}

// isBroken reports whether BigQuery blames a view's own text, or misses a table that it reads.
// A dataset may be missing only from the location that was asked.
func isBroken(err error) bool {
	answer := answerOf(err)
	return answer.Code == http.StatusBadRequest && strings.Contains(answer.Message, "failed to parse view") ||
		answer.Code == http.StatusNotFound && strings.HasPrefix(answer.Message, "Not found: Table")
}

func (s *server) dryRun(ctx context.Context, job *client.Job) (*client.JobStatistics2, error) {
	job.Configuration.DryRun = true
	job.Configuration.Query.MaximumBytesBilled = 0 // nothing is billed
	job, err := s.api.Jobs.Insert(s.billed(), job).Context(ctx).Do()
	if err != nil {
		return nil, err
	}
	if job.Statistics == nil || job.Statistics.Query == nil {
		return nil, errors.New("bigquery sent an empty answer to a dry run")
	}
	return job.Statistics.Query, nil
}
