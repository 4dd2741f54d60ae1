package files_test

import (
	"crypto/rand"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"driftline/model"
	"driftline/probe/internal/testkit/testenv"
)

const azuriteKey = "dGVzdHNlY3JldA=="

func TestAzure(t *testing.T) {
	endpoint, name := "http://"+testenv.Need(t, "DRIFTLINE_TEST_AZURE")+"/driftline", strings.ToLower(rand.Text())
	withOnlyAzureCommand(t, "echo 'Please run az login' >&2; exit 1")
	key, err := azblob.NewSharedKeyCredential("driftline", azuriteKey)
	must(t, err)
	client, err := azblob.NewClientWithSharedKeyCredential(endpoint, key, nil)
	must(t, err)
	_, err = client.CreateContainer(t.Context(), name, nil)
	must(t, err)
	put := func(t *testing.T, key string, content []byte) {
		_, err := client.UploadBuffer(t.Context(), name, key, content, nil)
		must(t, err)
	}
	root := "abfss://" + name + "@driftline.dfs.core.windows.net"
	with := func(key string, options map[string]string) model.Source {
		source := sourceOf(model.FormatCSV, root+"/"+key, nil)
		source.Connection.Params = map[string]string{"host": root, "azure_storage_endpoint": endpoint}
		maps.Copy(source.Connection.Params, options)
		return source
	}
	checkCloud(t, put, func(format model.Format, key string) model.Source {
		source := with(key, map[string]string{"account_key": azuriteKey})
		source.Format = format
		return source
	}, func(address string) model.Connection {
		options := map[string]string{"azure_storage_endpoint": "http://" + address, "sas_token": "sig=hunter2"}
		return with("", options).Connection
	})

	put(t, "events/day=1/a", []byte("id\n1\n"))
	for _, folder := range []string{"events", "events/day=1"} { // as Data Lake Storage shows its folders
		_, err = client.UploadBuffer(t.Context(), name, folder, nil,
			&azblob.UploadBufferOptions{Metadata: map[string]*string{"hdi_isfolder": new("true")}})
		must(t, err)
	}
	token := func(rights string, lasts time.Duration) string {
		signed, err := sas.BlobSignatureValues{
			ContainerName: name, Permissions: rights, ExpiryTime: time.Now().UTC().Add(lasts), Version: "2021-12-02",
		}.SignWithSharedKey(key)
		must(t, err)
		return signed.Encode()
	}
	events := readCase{want: "id int64, day int64 | 1, 1"}
	t.Run("logins", func(t *testing.T) {
		events.checkSource(t,
			with("events", map[string]string{"AZURE_STORAGE_SAS_TOKEN": "?" + token("rl", time.Hour)}))
		events.checkSource(t, with("events", map[string]string{
			"adls.sas-token.driftline.dfs.core.windows.net": token("rl", time.Hour), "adls.sas-token.other": "sig=x",
		}))
		t.Setenv("AZURE_STORAGE_CONNECTION_STRING",
			"AccountName=driftline;AccountKey="+azuriteKey+";BlobEndpoint="+endpoint)
		short := sourceOf(model.FormatCSV, "az://"+name+"/events", nil)
		short.Connection.Params = map[string]string{"host": "az://" + name}
		events.checkSource(t, short)
	})
	t.Run("faults", func(t *testing.T) {
		for want, options := range map[string]map[string]string{
			"or has expired":                  {"sas_token": token("rl", -time.Hour)},
			"to read and list":                {"sas_token": token("r", time.Hour)},
			"403 Authorization":               {"account_key": "aHVudGVyMg=="},
			"not base64":                      {"account_key": "hunter2"},
			"no Azure credentials were found": nil,
		} {
			checkFault(t, with("events/", options), model.Unreachable, want)
		}
		absent := with("", map[string]string{"account_key": azuriteKey})
		absent.Paths[0] = "abfss://absent@driftline.dfs.core.windows.net/a.csv"
		checkFault(t, absent, model.Unreachable, "ContainerNotFound")

		withOnlyAzureCommand(t, "echo 'AADSTS700082: The refresh token has expired due to inactivity.' >&2; exit 1")
		checkFault(t, with("events/", nil), model.Unreachable, "AADSTS700082: The refresh token has expired")
	})
}

func TestAzureLoginGoesOnlyToAzure(t *testing.T) {
	const root = "abfss://lake@account.dfs.example.invalid"
	source := sourceOf(model.FormatCSV, root+"/a.csv", nil)
	source.Connection.Params = map[string]string{"host": root, "bearer_token": "hunter2"}
	checkFault(t, source, model.Unreachable, "name the storage account")
}

// withOnlyAzureCommand leaves Azure's chain of logins one link, a script, so that no metadata address is asked.
func withOnlyAzureCommand(t *testing.T, script string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_") {
			t.Setenv(name, "")
		}
	}
	dir := t.TempDir()
	must(t, os.Chmod(write(t, dir+"/az", "#!/bin/sh\n"+script+"\n"), 0o755))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "AzureCLICredential")
}
