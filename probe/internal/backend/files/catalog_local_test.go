package files_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/driver/guard"
	"driftline/probe/internal/testkit/drivertest"
)

func TestCatalogsTableOnThisDiskIsConfinedAndGuarded(t *testing.T) {
	dir := t.TempDir()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { // one answer does for the settings too
		fmt.Fprintf(w, `{"metadata-location": "file://%[1]s/metadata/v1.metadata.json", "metadata": {
			"format-version": 2, "location": "file://%[1]s", "schemas": [{}], "current-snapshot-id": 1,
			"snapshots": [{"snapshot-id": 1, "manifest-list": "file://%[1]s/metadata/list.avro"}]}}`, dir)
	})
	source := model.Source{Connection: restAt(server, nil), Table: model.TableName{"sales", "orders"}}
	ctx := guard.Start(confine.To(t.Context(), t.TempDir()))
	_, err := drivertest.Connect(t, files.OpenCatalog, source.Connection).(driver.RowSource).
		Attach(ctx, newEngine(t), driver.AttachRequest{Source: source, Progress: func(int64) {}})
	if err == nil || !strings.Contains(err.Error(), "outside the folders that may be read") {
		t.Errorf("reading outside the roots gave %v", err)
	}
	if guard.Check(ctx, []string{dir + "/data/report.html"}) == nil {
		t.Error("an output may be written into the table's folder")
	}
}
