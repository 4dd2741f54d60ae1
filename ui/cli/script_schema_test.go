package cli_test

import (
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/rogpeppe/go-internal/testscript"
)

// conformsCommand is `conforms DOCUMENT SCHEMA`, for two JSON files.
func conformsCommand(ts *testscript.TestScript, negated bool, args []string) {
	var document any
	var schema jsonschema.Schema
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[1])), &schema))
	resolved, err := schema.Resolve(nil)
	ts.Check(err)
	if err := resolved.Validate(document); (err != nil) != negated {
		ts.Fatalf("validating %s gives: %v", args[0], err)
	}
}
