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
	project = cmp.Or(project, s.project)
	table, err := s.api.Tables.Get(project, dataset, name).View("BASIC").Context(ctx).Do()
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
	if table.Type == "VIEW" {
		found.Stored = found.Schema
		present, err := s.viewSchema(ctx, []string{project, dataset, name}, table.View)
		found.Schema, found.Err = schemaOf(present), err
	}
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
func (s *server) DescribeQuery(ctx context.Context, query string) (_ model.Schema, err error) {
	var statistics *client.JobStatistics2
	// What runs is the enclosed query, which could parse differently.
	for _, statement := range []string{query, "SELECT * FROM " + warehouse.Enclosed(query)} {
		if statistics, err = s.dryRun(ctx, s.jobOf(statement)); err != nil {
			return nil, err
		}
		if statistics.StatementType != "SELECT" {
			return nil, sqldb.ErrNotOneSelect
		}
	}
	return schemaOf(statistics.Schema), nil
}
