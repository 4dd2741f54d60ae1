package store

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

// An azureContainer is read as blobs, which also serves an account with Data Lake Storage's folders.
type azureContainer struct {
	client *container.Client
	signIn string
}

func (c azureContainer) fetch(ctx context.Context, key string, want span) (part, error) {
	var response *http.Response
	object, err := c.client.NewBlobClient(key).DownloadStream(policy.WithCaptureResponse(ctx, &response),
		&blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: want.offset, Count: want.length}})
	if bloberror.HasCode(err, bloberror.InvalidRange) {
		return emptyPart(), nil
	} else if err != nil {
		return part{}, c.classify(err)
	}
	return partOf(object.Body, response.Header, response.ContentLength)
}

func (c azureContainer) list(ctx context.Context, want listing) (objects []Entry, next string, _ error) {
	options := &container.ListBlobsFlatOptions{
		Prefix: &want.prefix, MaxResults: &want.size, Include: container.ListBlobsInclude{Metadata: true},
	}
	if want.token != "" {
		options.Marker = &want.token
	}
	page, err := c.client.NewListBlobsFlatPager(options).NextPage(ctx)
	if err != nil {
		return nil, "", c.classify(err)
	} else if page.Segment == nil {
		return nil, "", errBlankPage
	}
	for _, item := range page.Segment.BlobItems {
		if item.Name == nil || item.Properties == nil {
			return nil, "", errBlankPage
		}
		entry := Entry{
			Key: *item.Name, Size: valueOf(item.Properties.ContentLength),
			Modified: valueOf(item.Properties.LastModified),
		}
		for name, value := range item.Metadata { // Data Lake Storage lists each folder as an empty blob
			entry.IsFolder = entry.IsFolder || strings.EqualFold(name+"="+valueOf(value), "hdi_isfolder=true")
		}
		objects = append(objects, entry)
	}
	return objects, valueOf(page.NextMarker), nil
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// azureCauses explains the codes that do not say what to mend. Azure's own message may quote a signature.
var azureCauses = map[bloberror.Code]string{
	bloberror.AuthenticationFailed:            "the key or SAS token is wrong, or has expired",
	bloberror.AuthorizationFailure:            "the key or SAS token is wrong or has expired, or a firewall refuses",
	bloberror.InvalidAuthenticationInfo:       "the token is for another tenant, or has expired",
	bloberror.AuthorizationPermissionMismatch: "it takes Storage Blob Data Reader, or a SAS token to read and list",
}

func (c azureContainer) classify(err error) error {
	refused, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return Unanswered(err)
	}
	code := bloberror.Code(refused.ErrorCode)
	a := answer{status: refused.StatusCode, code: refused.ErrorCode}
	switch {
	case c.signIn == "":
		a.message = azureCauses[code]
	case code == bloberror.ResourceNotFound || code == "PublicAccessNotPermitted":
		a.message = c.signIn // these are how a private container answers a stranger
	}
	return a.asError(code == bloberror.BlobNotFound, c.signIn)
}
