package odcs

import (
	"regexp"
	"strings"

	"driftline/model"
)

var namesOption = regexp.MustCompile(`\bthe option [a-z_]+|\bloose_files\b`)

// storageAdvice has what a contract, which holds no credentials, uses in place of storage_options.
var storageAdvice = strings.NewReplacer(
	"azure_storage_endpoint in storage_options", "BlobEndpoint in DATACONTRACT_AZURE_CONNECTION_STRING",
	"them in storage_options or the environment", "DATACONTRACT_S3_ACCESS_KEY_ID and DATACONTRACT_S3_SECRET_ACCESS_KEY",
	"az login, or set them in storage_options", "az login, or set DATACONTRACT_AZURE_CONNECTION_STRING",
	"login, or set them in storage_options", "login, or set DATACONTRACT_GCS_KEY_ID and DATACONTRACT_GCS_SECRET",
)

// advised rewords a file reader's message so that its advice can be followed in a contract.
func (t *Table) advised(message string) string {
	if t.Source.Connection.Engine != model.Files {
		return message
	}
	if namesOption.MatchString(message) {
		message += "; a table of a contract takes options as " +
			"customProperties: [{property: readerOptions, value: {OPTION: VALUE}}]"
	}
	return storageAdvice.Replace(message)
}
