package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model/redact"
)

// A cloud is one maker's object store. Each is reached through its maker's plain HTTP client, which the
// warehouses' drivers link already. A portable library would add Google's gRPC stack to every start of the program.
type cloud struct {
	vocabulary
	schemes string
	open    func(ctx context.Context, authority string, own, vended map[string]string) (bucket, error)
}

func clouds() []cloud {
	return []cloud{
		{s3Options, "s3 s3a s3n", openS3},
		{gcsOptions, "gs gcs", openGCS},
		{azureOptions, "abfss abfs wasbs wasb az azure", openAzure},
	}
}

// cloudOf returns the place among [clouds] of the one that a URL is in, or -1.
func cloudOf(url string) int {
	scheme, _, isURL := strings.Cut(strings.ToLower(url), "://")
	return slices.IndexFunc(clouds(), func(c cloud) bool {
		return isURL && slices.Contains(strings.Fields(c.schemes), scheme)
	})
}

// InCloud reports whether a path is the URL of objects.
func InCloud(path string) bool { return cloudOf(path) >= 0 }

// InOneCloud reports whether two URLs are in the same maker's store, by any of its schemes.
func InOneCloud(a, b string) bool { return InCloud(a) && cloudOf(a) == cloudOf(b) }

// A bucket is all that a cloud must do. Only a missing object is [fs.ErrNotExist]:
// a missing bucket proves nothing of a table.
type bucket interface {
	fetch(ctx context.Context, key string, want span) (part, error)
	// list returns one page of objects, each with its whole key, and the token of the next page if there is one.
	list(ctx context.Context, want listing) (objects []Entry, next string, err error)
}

// A listing asks for a page of the keys that have a prefix.
type listing struct {
	prefix string
	after  string // the keys up to this one may be left out
	token  string
	size   int32
}

const fullPage = 1000

var errBlankPage = redact.Errorf("the store sent an empty page")

// objects is the [Store] of every cloud. It opens a bucket when a path first names it.
type objects struct {
	own, vended map[string]string

	mu      sync.Mutex
	buckets map[string]bucket
}

// Objects returns the store of the clouds' URLs, with a source's own storage options and any that a catalog hands out.
func Objects(own, vended map[string]string) Store {
	return &objects{own: own, vended: vended, buckets: map[string]bucket{}}
}

// splitURL keeps every character of a key, as these URLs are not percent-encoded.
func splitURL(path string) (root, authority, key string) {
	scheme, rest, _ := strings.Cut(path, "://")
	authority, key, _ = strings.Cut(rest, "/")
	return scheme + "://" + authority + "/", authority, key
}

func (o *objects) bucketOf(ctx context.Context, path string) (bucket, error) {
	root, authority, _ := splitURL(path)
	at := cloudOf(path)
	if at < 0 || authority == "" || strings.Contains(authority, ":") && strings.Contains(authority, "@") {
		return nil, redact.Errorf("the URL must start with a bucket or container, and hold no password")
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.buckets[root] == nil {
		opened, err := clouds()[at].open(ctx, authority, o.own, o.vended)
		if err != nil {
			return nil, err
		}
		o.buckets[root] = opened
	}
	return o.buckets[root], nil
}

func (o *objects) fetch(ctx context.Context, path string, want span) (part, error) {
	b, err := o.bucketOf(ctx, path)
	if err != nil {
		return part{}, err
	}
	_, _, key := splitURL(path)
	p, err := b.fetch(ctx, key, want)
	return p, o.withIgnored(err)
}

// withIgnored adds to a refusal the options that may have been meant to prevent it.
func (o *objects) withIgnored(err error) error {
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	for _, note := range IgnoredOptions(o.own) {
		err = redact.Errorf("%w; %s", err, note)
	}
	return err
}

func (o *objects) Open(ctx context.Context, path string) (File, error) {
	return fetcher(o.fetch).open(ctx, path)
}

func (o *objects) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	return fetcher(o.fetch).download(ctx, path, scratch)
}

// Stat takes a path for a folder if there are objects below it. An empty object may only mark one,
// and a grant on what is in a folder does not cover the folder's own name.
func (o *objects) Stat(ctx context.Context, path string) (entry Entry, err error) {
	_, _, key := splitURL(path)
	err = named(path, fs.ErrNotExist)
	if key != "" && !strings.HasSuffix(key, "/") {
		entry, err = fetcher(o.fetch).stat(ctx, path)
		mayBeFolder := err == nil && entry.Size == 0 || errors.Is(err, fs.ErrNotExist) ||
			errors.Is(err, fs.ErrPermission)
		if !mayBeFolder {
			return entry, err
		}
	}
	found := false
	listErr := o.walk(ctx, path, listing{size: 10}, func(Entry) bool {
		found = true
		return false
	})
	switch {
	case found:
		return Entry{Path: path, IsFolder: true}, nil
	case listErr != nil && errors.Is(err, fs.ErrNotExist):
		return Entry{}, listErr
	case listErr != nil && err == nil && !errors.Is(listErr, fs.ErrPermission): // or a folder would pass for empty
		return Entry{}, listErr
	}
	return entry, err
}

func (o *objects) List(ctx context.Context, folder, glob string) ([]Entry, error) {
	return o.listAfter(ctx, folder, glob, "")
}

// ListAfter is [Store.List] for the keys that sort after one, which spares a cloud the pages before.
func ListAfter(ctx context.Context, from Store, folder, glob, after string) ([]Entry, error) {
	list := from.List
	if o, ok := from.(*objects); ok {
		list = func(ctx context.Context, folder, glob string) ([]Entry, error) {
			return o.listAfter(ctx, folder, glob, after)
		}
	}
	entries, err := list(ctx, folder, glob)
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.Key <= after }), err
}

func (o *objects) listAfter(ctx context.Context, folder, glob, after string) (entries []Entry, _ error) {
	if !doublestar.ValidatePattern(glob) {
		return nil, doublestar.ErrBadPattern
	}
	fixed := glob[:strings.IndexAny(glob+"*", `*?[{\`)]
	err := o.walk(ctx, folder, listing{prefix: fixed, after: after, size: fullPage}, func(entry Entry) bool {
		isMarker := entry.IsFolder || entry.Key == "" || strings.HasSuffix(entry.Key, "/")
		if !isMarker && doublestar.MatchUnvalidated(glob, entry.Key) {
			entries = append(entries, entry)
		}
		return true
	})
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	return entries, err
}

// walk visits the objects that a listing asks for, with all keys counted from a folder.
func (o *objects) walk(ctx context.Context, folder string, want listing, visit func(Entry) bool) error {
	b, err := o.bucketOf(ctx, folder)
	if err != nil {
		return named(folder, err)
	}
	root, _, key := splitURL(folder)
	if key != "" {
		key = strings.TrimSuffix(key, "/") + "/"
	}
	want.prefix = key + want.prefix
	if want.after != "" {
		want.after = key + want.after
	}
	for {
		page, next, err := b.list(ctx, want)
		if err != nil {
			return named(folder, o.withIgnored(err))
		}
		for _, object := range page {
			object.Path, object.Key = root+object.Key, strings.TrimPrefix(object.Key, key)
			if !visit(object) {
				return nil
			}
		}
		switch next {
		case "":
			return nil
		case want.token:
			return named(folder, redact.Errorf("the store sent the same page twice"))
		}
		want.token = next
	}
}
