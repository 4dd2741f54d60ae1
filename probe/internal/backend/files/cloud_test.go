package files_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/stepstest"
)

// checkCloud runs what every object store must pass.
func checkCloud(
	t *testing.T, put func(t *testing.T, key string, content []byte),
	source func(format model.Format, key string) model.Source, at func(address string) model.Connection,
) {
	t.Run("suite", func(t *testing.T) {
		drivertest.Run(t, drivertest.Backend{
			Open: files.Open, At: at,
			Create: func(t *testing.T, table drivertest.Table) model.Source {
				key := "suite/" + strings.NewReplacer("/", "_", `\`, "_").Replace(table.Name)
				put(t, key, parquetOf(t, batchOf(table)))
				return source(model.FormatParquet, key)
			},
		})
	})
	t.Run("lakes", func(t *testing.T) {
		must(t, fs.WalkDir(os.DirFS(lakes), ".", func(path string, _ fs.DirEntry, err error) error {
			if content, readErr := os.ReadFile(lakes + "/" + path); err == nil && readErr == nil {
				put(t, "lakes/"+path, content)
			}
			return err
		}))
		checkLakes(t, func(state model.Source, table string) model.Source {
			located := source(state.Format, "lakes/"+table)
			located.Options = state.Options
			return located
		})
		checkSameRows(t, newEngine(t), source(model.FormatCSV, "lakes/delta"),
			sourceOf(model.FormatParquet, lakes+"/delta.3.parquet", nil))
	})
	t.Run("a connection's test", func(t *testing.T) {
		put(t, "tested/a.csv", []byte("id\n1\n"))
		tested := source(model.FormatCSV, "tested/a.csv")
		stepstest.Check(t, time.Minute, tested, "ok settings", "ok connect", "ok describe: 1 column", "ok read a row")
		tested.Connection.Params = maps.Clone(tested.Connection.Params)
		tested.Connection.Params["aws_regoin"] = "eu-west-1"
		stepstest.Check(t, time.Minute, tested, "warning settings: did you mean aws_region?", "ok read a row")
		stepstest.Check(t, time.Minute, source(model.FormatCSV, "tested/absent.csv"), "failed describe: absent.csv")
	})
	t.Run("more than a page of files", func(t *testing.T) {
		for i := range 1005 { // these sort first, and are never fetched
			put(t, fmt.Sprintf("many/.%04d.crc", i), []byte("x"))
		}
		for i := range 12 {
			put(t, fmt.Sprintf("many/%02d a+b.csv", i), fmt.Appendf(nil, "id\n%d\n", i))
		}
		put(t, "many/empty.csv", nil)
		put(t, "many-more/a.csv", []byte("other\n"))
		for key, want := range map[string]int64{"many": 12, "many/0*.csv": 10} {
			if _, relation, err := attach(t, source(model.FormatCSV, key), ""); err != nil || relation.Rows != want {
				t.Errorf("%s has %d rows, %v; want %d", key, relation.Rows, err, want)
			}
		}
	})
}

func checkFault(t *testing.T, source model.Source, verdict model.Verdict, want string) {
	t.Helper()
	answer := drivertest.Answers(t, openerOf(source), model.Request{Source: source})[0]
	drivertest.CheckFault(t, answer.Err, verdict, want)
}
