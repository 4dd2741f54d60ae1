package dbtartifact

import (
	"github.com/go-json-experiment/json/jsontext"

	"driftline/model/dbt"
)

// ReadRun reads a run_results.json.
func ReadRun(path string) (dbt.Run, error) {
	var args struct {
		Which string `json:"which"`
	}
	var results []struct {
		ID     string `json:"unique_id"`
		Status string `json:"status"`
	}
	err := readFile(path, "dbt build", func(key string, in *jsontext.Decoder) (err error) {
		switch key {
		case "args":
			_, err = decode(in, &args)
		case "results":
			_, err = decode(in, &results)
		default:
			err = in.SkipValue()
		}
		return err
	})
	if err != nil {
		return dbt.Run{}, err
	}
	run := dbt.Run{Command: args.Which, Statuses: map[string]string{}}
	for _, result := range results {
		run.Statuses[result.ID] = result.Status
	}
	return run, nil
}
