package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/minio/minio-go/v7"

	"driftline/model/redact"
)

// s3 reads objects from any bucket that one client can reach.
type s3 struct {
	client      minio.Core
	isAnonymous bool
}

// splitS3 keeps every character of a key, as S3 paths are not percent-encoded.
func splitS3(path string) (root, bucket, key string) {
	scheme, rest, _ := strings.Cut(path, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	return scheme + "://" + bucket + "/", bucket, key
}

func (s s3) Open(ctx context.Context, path string) (File, error) {
	return fetcher(s.fetch).open(ctx, path)
}

func (s s3) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	return fetcher(s.fetch).download(ctx, path, scratch)
}

// Stat takes a path for a folder if there are objects below it. An empty object may only mark one.
func (s s3) Stat(ctx context.Context, path string) (entry Entry, err error) {
	_, _, key := splitS3(path)
	err = named(path, fs.ErrNotExist)
	if key != "" && !strings.HasSuffix(key, "/") {
		if entry, err = fetcher(s.fetch).stat(ctx, path); err == nil && entry.Size > 0 ||
			err != nil && !errors.Is(err, fs.ErrNotExist) {
			return entry, err
		}
	}
	found := false
	if listErr := s.walk(ctx, path, "", 1, func(Entry) bool {
		found = true
		return false
	}); listErr != nil && err != nil {
		return Entry{}, listErr
	} else if found {
		return Entry{Path: path, IsFolder: true}, nil
	}
	return entry, err
}

func (s s3) List(ctx context.Context, folder, glob string) (entries []Entry, _ error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, doublestar.ErrBadPattern
	}
	fixed := glob[:strings.IndexAny(glob+"*", `*?[{\`)]
	err := s.walk(ctx, folder, fixed, 0, func(entry Entry) bool {
		if entry.Key != "" && !strings.HasSuffix(entry.Key, "/") && doublestar.MatchUnvalidated(glob, entry.Key) {
			entries = append(entries, entry)
		}
		return true
	})
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries, err
}

// walk visits the objects below a folder whose keys there have a prefix, page by page.
func (s s3) walk(ctx context.Context, folder, prefix string, pageSize int, visit func(Entry) bool) error {
	root, bucket, key := splitS3(folder)
	if key != "" {
		key = strings.TrimSuffix(key, "/") + "/"
	}
	for object := range s.client.ListObjectsIter(ctx,
		bucket, minio.ListObjectsOptions{Prefix: key + prefix, Recursive: true, MaxKeys: pageSize}) {
		if object.Err != nil {
			return named(folder, s.classify(object.Err))
		}
		if !visit(Entry{
			Path:     root + object.Key,
			Key:      strings.TrimPrefix(object.Key, key),
			Size:     object.Size,
			Modified: object.LastModified,
		}) {
			return nil
		}
	}
	return ctx.Err() // the client ends a cancelled listing as if it were whole
}

func (s s3) fetch(ctx context.Context, path string, want span) (part, error) {
	_, bucket, key := splitS3(path)
	var opts minio.GetObjectOptions
	if want.length > 0 {
		opts.Set("Range", fmt.Sprintf("bytes=%d-%d", want.offset, want.offset+want.length-1))
	}
	body, info, header, err := s.client.GetObject(ctx, bucket, key, opts)
	if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
		return emptyPart(), nil
	} else if err != nil {
		return part{}, s.classify(err)
	}
	return partOf(body, header, info.Size)
}

// classify tells a missing object from a missing bucket, which proves nothing of a table.
func (s s3) classify(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	response := minio.ToErrorResponse(err)
	answer := redact.Errorf("the store answered %d %s: %s", response.StatusCode, response.Code, response.Message)
	switch {
	case errors.Is(err, io.EOF):
		return redact.Errorf("the store sent an empty page")
	case response.StatusCode == 0:
		return err
	case response.Code == minio.NoSuchKey:
		return classed{answer, fs.ErrNotExist}
	case response.StatusCode == http.StatusForbidden && s.isAnonymous:
		return classed{
			redact.Errorf("%w; no AWS credentials were found, so set them in storage_options or the environment", answer),
			fs.ErrPermission,
		}
	case response.StatusCode == http.StatusForbidden:
		return classed{answer, fs.ErrPermission}
	}
	return answer
}
