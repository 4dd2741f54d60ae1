package cli_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"
)

const petsKey, petsCSV = "pets/part-0.csv", "name,legs\nRex,4\nSid,\n"

// petsVerdict is what a check of the pets says, once it can read them.
var petsVerdict = []string{"broken     legs: required: 1 row", "holds      sql: 4", "exit 3"}

// checkPets checks a contract of petsCSV on a server of files, and returns what was printed.
func checkPets(t *testing.T, server fields, wanted []string, env ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pets.odcs.yaml")
	server["server"], server["format"] = "lake", "csv"
	writeContract(t, path, server, []fields{{
		"name":       "pets",
		"properties": []fields{{"name": "name"}, {"name": "legs", "required": true}},
		"quality":    []fields{{"type": "sql", "query": "SELECT sum(legs) FROM pets", "mustBe": 4}},
	}}, nil)
	check := exec.CommandContext(t.Context(), "driftline", "check", "--rows", path)
	check.Env = append(os.Environ(), env...)
	output, _ := check.CombinedOutput()
	for _, want := range wanted {
		if !strings.Contains(string(output), want) {
			t.Errorf("want %q in\n%s", want, output)
		}
	}
	return string(output)
}

func TestODCSOnGCS(t *testing.T) {
	address, bucket := need(t, "DRIFTLINE_TEST_GCS"), strings.ToLower(rand.Text())
	service, err := storage.NewService(t.Context(), option.WithHTTPClient(http.DefaultClient),
		option.WithEndpoint("http://"+address+"/storage/v1/"))
	if err == nil {
		_, err = service.Buckets.Insert("test", &storage.Bucket{Name: bucket}).Do()
	}
	if err == nil {
		_, err = service.Objects.Insert(bucket, &storage.Object{Name: petsKey}).Media(strings.NewReader(petsCSV)).Do()
	}
	if err != nil {
		t.Fatal(err)
	}
	emulator := "STORAGE_EMULATOR_HOST=" + address // so no default credentials are looked for
	for _, scheme := range []string{"gs", "gcs"} {
		server := fields{"type": "gcs", "location": scheme + "://" + bucket + "/{model}/*.csv"}
		checkPets(t, server, petsVerdict, emulator)
	}
	checkPets(t, fields{"type": "gcs", "location": "gs://" + bucket + "/a.csv", "endpointUrl": "http://" + address},
		[]string{"endpointUrl: is only for S3", "exit 2"}, emulator)
}

func TestODCSInitOnlyCountsRowsInBigQuery(t *testing.T) {
	address, dataset := need(t, "DRIFTLINE_TEST_BIGQUERY"), "d"+strings.ToLower(rand.Text())
	for _, query := range []string{"CREATE SCHEMA %s", "CREATE TABLE %s.pets AS SELECT 4 AS legs"} {
		job := fmt.Sprintf(`{"jobReference": {"jobId": %q}, "configuration": {"query": {"query": %q}}}`,
			rand.Text(), fmt.Sprintf(query, dataset))
		answer, err := http.Post("http://"+address+"/bigquery/v2/projects/test-project/jobs", "", strings.NewReader(job))
		if err != nil {
			t.Fatal(err)
		}
		answer.Body.Close()
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("pets")) && !bytes.Contains(body, []byte("count(*)")) {
			t.Errorf("a job does more than count the rows: %s", body)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	write := exec.CommandContext(t.Context(), "driftline", "odcs", "init", "bigquery://test-project#"+dataset+".pets")
	write.Env = append(os.Environ(), "BIGQUERY_EMULATOR_HOST="+front.Listener.Addr().String())
	if output, err := write.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("metric: rowCount")) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestODCSOnAzure(t *testing.T) {
	const key, wrongKey = "dGVzdHNlY3JldA==", "aHVudGVyMg=="
	endpoint, container := "http://"+need(t, "DRIFTLINE_TEST_AZURE")+"/driftline", strings.ToLower(rand.Text())
	account := "AccountName=driftline;BlobEndpoint=" + endpoint + ";AccountKey="
	client, err := azblob.NewClientFromConnectionString(account+key, nil)
	if err == nil {
		_, err = client.CreateContainer(t.Context(), container, nil)
	}
	if err == nil {
		_, err = client.UploadBuffer(t.Context(), container, petsKey, []byte(petsCSV), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	at := func(root string) fields { return fields{"type": "azure", "location": root + "/{model}/*.csv"} }
	long := at("abfss://" + container + "@driftline.dfs.core.windows.net")
	const variable = "DATACONTRACT_AZURE_CONNECTION_STRING="
	output := checkPets(t, at("az://"+container), petsVerdict, variable+account+key) +
		checkPets(t, at("azure://"+container), petsVerdict, variable+account+key) +
		checkPets(t, at("az://driftline.blob.core.windows.net/"+container), petsVerdict, variable+account+key) +
		checkPets(t, at("abfss://driftline.dfs.core.windows.net/"+container), petsVerdict, variable+account+key) +
		checkPets(t, long, petsVerdict,
			"DATACONTRACT_AZURE_STORAGE_ACCOUNT_KEY="+key, "AZURE_STORAGE_ENDPOINT="+endpoint) +
		checkPets(t, long, []string{"inspection_unavailable", "exit 2"}, variable+account+wrongKey) +
		checkPets(t, at("az://"+container), []string{"set BlobEndpoint in DATACONTRACT_AZURE_CONNECTION_STRING"},
			"DATACONTRACT_AZURE_STORAGE_ACCOUNT_KEY="+key)
	if strings.Contains(output, key) || strings.Contains(output, wrongKey) {
		t.Errorf("a key is in\n%s", output)
	}
}
