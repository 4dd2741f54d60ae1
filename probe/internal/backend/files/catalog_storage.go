package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"strings"
	"sync"

	"driftline/model"
	"driftline/probe/internal/backend/files/iceberg"
	"driftline/probe/internal/backend/files/icebergcatalog"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver/guard"
)

// storageOfCatalog serves a table that a catalog names. Only a catalog on this machine may lead to its disk.
func storageOfCatalog(
	ctx context.Context, connection model.Connection, table icebergcatalog.Table,
	load func(context.Context) (icebergcatalog.Table, error),
) *lakeStorage {
	host := connection.Params["host"]
	isHere := connection.Engine == model.Iceberg && (host == "localhost" || net.ParseIP(host).IsLoopback())
	local := model.Connection{Engine: model.Files}
	disk, _ := store.For(ctx, local) // which never fails
	if metadata := lake.Resolve("", table.MetadataLocation); isHere && iceberg.IsMetadata(metadata) &&
		!strings.Contains(metadata, "://") {
		guard.Protect(ctx, model.Source{Connection: local, Paths: []string{metadata}, Format: model.FormatIceberg})
	}
	vended := &vendedStore{own: icebergcatalog.StorageOptions(connection.Params), load: load}
	vended.use(table)
	origin := fmt.Sprintf("%s %q %q", connection.Key(), table.Config["s3.endpoint"], table.Config["gcs.service.host"])
	return &lakeStorage{origin: origin, storeOf: func(path string) store.Store {
		switch {
		case store.InCloud(path):
			return vended
		case isHere && !strings.Contains(path, "://"):
			return disk
		}
		return nil
	}}
}

// A vendedStore reaches a table's files with the credentials that its catalog hands out.
type vendedStore struct {
	own  map[string]string
	load func(context.Context) (icebergcatalog.Table, error)

	mu       sync.Mutex
	byPrefix map[string]store.Store
}

func (v *vendedStore) use(table icebergcatalog.Table) {
	v.byPrefix = map[string]store.Store{"": store.Objects(v.own, table.Config)}
	for _, credential := range table.Credentials {
		options := map[string]string{}
		maps.Copy(options, table.Config)
		maps.Copy(options, credential.Config)
		v.byPrefix[credential.Prefix] = store.Objects(v.own, options)
	}
}

// storeOf chooses by the longest prefix, as the specification says.
func (v *vendedStore) storeOf(path string) store.Store {
	longest := ""
	for prefix := range v.byPrefix {
		if strings.HasPrefix(path, prefix) && len(prefix) > len(longest) {
			longest = prefix
		}
	}
	return v.byPrefix[longest]
}

// renewed returns the store to try after one was refused, and asks the catalog again unless another file already has.
func (v *vendedStore) renewed(ctx context.Context, path string, refused store.Store) (store.Store, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.storeOf(path) == refused {
		table, err := v.load(ctx)
		if err != nil {
			return nil, err
		}
		v.use(table)
	}
	return v.storeOf(path), nil
}

func (v *vendedStore) Stat(ctx context.Context, path string) (store.Entry, error) {
	return withRenewal(ctx, v, path, func(s store.Store) (store.Entry, error) { return s.Stat(ctx, path) })
}

func (v *vendedStore) List(ctx context.Context, folder, glob string) ([]store.Entry, error) {
	return withRenewal(ctx, v, folder, func(s store.Store) ([]store.Entry, error) { return s.List(ctx, folder, glob) })
}

func (v *vendedStore) Open(ctx context.Context, path string) (store.File, error) {
	return withRenewal(ctx, v, path, func(s store.Store) (store.File, error) { return s.Open(ctx, path) })
}

func (v *vendedStore) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	return withRenewal(ctx, v, path, func(s store.Store) (string, error) { return s.LocalPath(ctx, path, scratch) })
}

// withRenewal tries once more when it is refused, since credentials may expire while a large table is fetched.
func withRenewal[T any](
	ctx context.Context, v *vendedStore, path string, read func(store.Store) (T, error),
) (T, error) {
	v.mu.Lock()
	current := v.storeOf(path)
	v.mu.Unlock()
	value, err := read(current)
	if !errors.Is(err, fs.ErrPermission) {
		return value, err
	}
	if current, err = v.renewed(ctx, path, current); err != nil {
		return value, err
	}
	return read(current)
}
