package bigquery

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	client "google.golang.org/api/bigquery/v2"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/backend/warehouse"
)

// Describe asks for each table, which is free, where INFORMATION_SCHEMA bills and needs the right to run jobs.
func (s *server) Describe(ctx context.Context, sources []model.Source) []warehouse.Found {
	return warehouse.Each(ctx, sources, s.describe)
}

func (s *server) describe(ctx context.Context, source model.Source) (found warehouse.Found) {
	project, dataset, name := source.Table.Parts()
	if dataset = cmp.Or(dataset, s.dataset); dataset == "" {
		return warehouse.Found{Err: fmt.Errorf("table %s needs its dataset; write dataset.table", source.Table)}
	}
	table, err := s.api.Tables.Get(cmp.Or(project, s.project), dataset, name).View("BASIC").Context(ctx).Do()
	if statusOf(err) == http.StatusNotFound && s.Classify(err) != nil { // and so not a gateway's 404
		err = sqldb.MissingTable(source)
	}
	if err != nil {
		return warehouse.Found{Err: err}
	}
	found.Table = model.Table{
		Kind:    warehouse.KindOf(table.Type),
		Comment: table.Description,
		Schema:  schemaOf(table.Schema),
	}
	if constraints := table.TableConstraints; constraints != nil && constraints.PrimaryKey != nil {
		found.PrimaryKey = constraints.PrimaryKey.Columns
	}
	found.Pseudo = pseudoColumns(table, name)
	return found
}

func (s *server) List(ctx context.Context) ([]model.Table, error) {
	var named []model.Table
	err := s.api.Datasets.List(s.project).Pages(ctx, func(page *client.DatasetList) error {
		for _, entry := range page.Datasets {
			dataset := entry.DatasetReference.DatasetId
			err := s.api.Tables.List(s.project, dataset).MaxResults(1000).Pages(ctx, func(
				page *client.TableList,
			) error {
				for _, table := range page.Tables {
					named = append(named, model.Table{
						Name:            model.TableName{dataset, table.TableReference.TableId},
						InDefaultSchema: dataset == s.dataset,
					})
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return warehouse.WithColumns(ctx, s, s.connection, named)
}

// DescribeQuery makes a dry run. BigQuery also runs scripts, so it must say that this is none.
func (s *server) DescribeQuery(ctx context.Context, query string) (model.Schema, error) {
	var statistics *client.JobStatistics2
	// What runs is the enclosed query, which could parse differently.
	for _, statement := range []string{query, "SELECT * FROM " + warehouse.Enclosed(query)} {
		job := s.jobOf(statement)
		job.Configuration.DryRun = true
		job, err := s.api.Jobs.Insert(s.billed(), job).Context(ctx).Do()
		if err != nil {
			return nil, err
		}
		if job.Statistics == nil || job.Statistics.Query == nil || job.Statistics.Query.StatementType != "SELECT" {
			return nil, sqldb.ErrNotOneSelect
		}
		statistics = job.Statistics.Query
	}
	return schemaOf(statistics.Schema), nil
}
