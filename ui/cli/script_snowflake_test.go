package cli_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"

	"github.com/rogpeppe/go-internal/testscript"
)

// useSnowflakeCommand is `usesnowflake`. It gives the script an empty database in Snowflake's stand-in,
// named by $SNOWURL, whose password is a reference to $SNOWPASS.
func useSnowflakeCommand(ts *testscript.TestScript, _ bool, _ []string) {
	address, database := need(ts.Value(testKey{}).(testscript.T), "DRIFTLINE_TEST_SNOWFLAKE"), "SCRIPT_"+rand.Text()
	ts.Setenv("SNOWHOST", address)
	ts.Setenv("SNOWPASS", "secret")
	ts.Setenv("SNOWURL", "snowflake://test:${SNOWPASS}@"+address+"/"+database+"/PUBLIC?account=test&protocol=http")
	ts.Setenv("SNOWSESSION", askSnowflake(ts, "/session/v1/login-request?schemaName=PUBLIC&databaseName="+database,
		map[string]any{"data": map[string]any{"PASSWORD": "secret", "SESSION_PARAMETERS": map[string]any{}}}))
}

// snowflakeCommand is `snowflake SQL...`, after `usesnowflake`.
func snowflakeCommand(ts *testscript.TestScript, _ bool, statements []string) {
	for _, statement := range statements {
		askSnowflake(ts, "/queries/v1/query-request", map[string]any{"sqlText": statement})
	}
}

// askSnowflake does without the client, which left to itself would look for the clouds' metadata addresses.
func askSnowflake(ts *testscript.TestScript, path string, request any) (token string) {
	body, _ := json.Marshal(request)
	req, err := http.NewRequest(http.MethodPost, "http://"+ts.Getenv("SNOWHOST")+path, bytes.NewReader(body))
	ts.Check(err)
	req.Header.Set("Authorization", `Snowflake Token="`+ts.Getenv("SNOWSESSION")+`"`)
	resp, err := http.DefaultClient.Do(req)
	ts.Check(err)
	defer resp.Body.Close()
	var reply struct {
		Success bool
		Message string
		Data    struct{ Token string }
	}
	if ts.Check(json.NewDecoder(resp.Body).Decode(&reply)); !reply.Success {
		ts.Fatalf("%s", reply.Message)
	}
	return reply.Data.Token
}
