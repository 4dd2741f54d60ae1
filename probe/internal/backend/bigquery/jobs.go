package bigquery

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"time"

	client "google.golang.org/api/bigquery/v2"
)

// billed is the project that runs the jobs.
func (s *server) billed() string {
	return cmp.Or(s.connection.Params["billing_project"], s.connection.Params["project"], s.project)
}

// jobOf names the job itself, so that a repeated request runs it once and a lost answer cannot hide it from Cancel.
func (s *server) jobOf(statement string) *client.Job {
	query := &client.JobConfigurationQuery{Query: statement, UseLegacySql: new(false), MaximumBytesBilled: s.maxBytes}
	if s.dataset != "" {
		query.DefaultDataset = &client.DatasetReference{ProjectId: s.project, DatasetId: s.dataset}
	}
	if s.billed() != s.project { // or dataset.table would be the billed project's table of that name
		query.ConnectionProperties = []*client.ConnectionProperty{{Key: "dataset_project_id", Value: s.project}}
	}
	return &client.Job{
		JobReference: &client.JobReference{
			ProjectId: s.billed(),
			JobId:     "driftline_" + rand.Text(),
			Location:  s.location,
		},
		Configuration: &client.JobConfiguration{Query: query},
	}
}

func (s *server) Query(ctx context.Context, statement string, yield func([]any) error) error {
	job := s.jobOf(statement)
	ref := job.JobReference
	defer func() {
		if ctx.Err() != nil {
			stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
			defer cancel()
			// the cancellation is the error to report
			_, _ = s.api.Jobs.Cancel(ref.ProjectId, ref.JobId).Location(ref.Location).Context(stopping).Do()
		}
	}()
	started, err := s.api.Jobs.Insert(ref.ProjectId, job).Context(ctx).Do()
	if err != nil && statusOf(err) != http.StatusConflict {
		return err
	} else if err == nil && started.JobReference != nil {
		ref.Location = started.JobReference.Location
	}
	var count uint64
	for token := ""; ; {
		call := s.api.Jobs.GetQueryResults(ref.ProjectId, ref.JobId).Location(ref.Location).
			FormatOptionsUseInt64Timestamp(true).Context(ctx)
		if token != "" {
			call.PageToken(token)
		}
		page, err := call.Do() // which waits up to ten seconds for the job
		switch {
		case err != nil:
			return err
		case page.JobReference == nil:
			return errors.New("bigquery sent an empty page")
		case !page.JobComplete:
			continue
		}
		for _, row := range page.Rows {
			cells := make([]any, len(row.F))
			for i, cell := range row.F {
				cells[i] = cell.V
			}
			values, err := valuesOf(cells, page.Schema.Fields)
			if err != nil {
				return err
			}
			if err := yield(values); err != nil {
				return err
			}
		}
		count, token = count+uint64(len(page.Rows)), page.PageToken
		if token != "" {
			continue
		}
		if count != page.TotalRows {
			return fmt.Errorf("bigquery sent %d of %d rows", count, page.TotalRows)
		}
		return nil
	}
}

func valuesOf(cells []any, fields []*client.TableFieldSchema) (_ []any, err error) {
	if len(cells) != len(fields) {
		return nil, fmt.Errorf("bigquery sent %d values for %d columns", len(cells), len(fields))
	}
	for i := 0; i < len(cells) && err == nil; i++ {
		cells[i], err = valueOf(cells[i], fields[i])
	}
	return cells, err
}

// valueOf sheds the {"v": ...} around each element and the {"f": ...} around each record.
func valueOf(cell any, field *client.TableFieldSchema) (_ any, err error) {
	switch cell := cell.(type) {
	case []any:
		list := unwrapped(cell)
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = valueOf(list[i], field)
		}
		return list, err
	case map[string]any:
		cells, _ := cell["f"].([]any)
		return valuesOf(unwrapped(cells), field.Fields)
	case string:
		if field.Type == "BYTES" {
			return base64.StdEncoding.DecodeString(cell)
		}
	}
	return cell, nil
}

func unwrapped(cells []any) []any {
	for i, cell := range cells {
		wrapper, _ := cell.(map[string]any)
		cells[i] = wrapper["v"]
	}
	return cells
}
