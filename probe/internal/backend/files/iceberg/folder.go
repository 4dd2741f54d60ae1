package iceberg

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"

	"driftline/probe/internal/backend/files/lake"
)

// A metadataFolder may hold more than one table: dropping one leaves its files, and the next counts from 0 again.
type metadataFolder struct {
	storage  lake.Storage
	path     string
	names    map[int64][]string // by version
	versions []int64            // highest first
	read     map[string]metadata
	// owners has the table of each file that has been read, or that one of those names as its predecessor.
	owners map[string]string
}

// newestMetadata takes the highest version of the table that was written last. A version hint may lag behind.
func newestMetadata(ctx context.Context, storage lake.Storage, folder string) (string, metadata, error) {
	f, err := listMetadata(ctx, storage, folder)
	if err != nil {
		return "", metadata{}, err
	}
	latest, err := f.latestTable(ctx)
	if err != nil {
		return "", metadata{}, err
	}
	for _, version := range f.versions {
		var newest []string
		for _, name := range f.names[version] {
			if owner, err := f.ownerOf(ctx, name); err != nil {
				return "", metadata{}, err
			} else if owner == latest || owner == "" { // version 1 may give no UUID
				newest = append(newest, name)
			}
		}
		if len(newest) > 1 {
			return "", metadata{}, fmt.Errorf("%s and %s both claim to be the newest; "+
				"name the metadata file that the catalog holds", newest[0], newest[1])
		} else if len(newest) == 1 {
			m, err := f.load(ctx, newest[0])
			return lake.Resolve(folder, newest[0]), m, err
		}
	}
	return "", metadata{}, ErrNoTable
}

func listMetadata(ctx context.Context, storage lake.Storage, folder string) (*metadataFolder, error) {
	names, err := storage.List(ctx, folder, "")
	if err != nil {
		return nil, err
	}
	f := &metadataFolder{
		storage: storage, path: folder,
		names: map[int64][]string{}, read: map[string]metadata{}, owners: map[string]string{},
	}
	pattern := regexp.MustCompile(`^v?(\d+)[-.]`)
	for _, name := range names {
		if m := pattern.FindStringSubmatch(name); m != nil && IsMetadata(name) {
			version, _ := strconv.ParseInt(m[1], 10, 64)
			f.names[version] = append(f.names[version], name)
		}
	}
	if len(f.names) == 0 {
		return nil, ErrNoTable
	}
	f.versions = slices.Sorted(maps.Keys(f.names))
	slices.Reverse(f.versions)
	return f, nil
}

// latestTable reads only where a second table would show: at each end of the versions, and of those that repeat.
func (f *metadataFolder) latestTable(ctx context.Context) (uuid string, _ error) {
	repeated := slices.DeleteFunc(slices.Clone(f.versions), func(v int64) bool { return len(f.names[v]) == 1 })
	suspects := []int64{f.versions[0], f.versions[len(f.versions)-1]}
	if len(repeated) > 0 {
		suspects = append(suspects, repeated[0], repeated[len(repeated)-1])
	}
	for _, version := range suspects {
		for _, name := range f.names[version] {
			// A failed commit may have left a damaged file.
			if _, err := f.ownerOf(ctx, name); err != nil && !errors.Is(err, errDamaged) {
				return "", err
			}
		}
	}
	updated := int64(-1)
	for _, name := range slices.Sorted(maps.Keys(f.read)) {
		if m := f.read[name]; m.Updated >= updated {
			uuid, updated = m.UUID, m.Updated
		}
	}
	return uuid, nil
}

func (f *metadataFolder) ownerOf(ctx context.Context, name string) (uuid string, _ error) {
	if owner, isKnown := f.owners[name]; isKnown {
		return owner, nil
	}
	m, err := f.load(ctx, name)
	return m.UUID, err
}

func (f *metadataFolder) load(ctx context.Context, name string) (metadata, error) {
	if m, isRead := f.read[name]; isRead {
		return m, nil
	}
	m, err := readMetadata(ctx, f.storage, lake.Resolve(f.path, name))
	if err != nil {
		return m, err
	}
	f.read[name], f.owners[name] = m, m.UUID
	for _, earlier := range m.Log {
		if name := path.Base(earlier.File); name[0] != 'v' { // a later table may have written its own v1 over that one
			f.owners[name] = m.UUID
		}
	}
	return m, nil
}
