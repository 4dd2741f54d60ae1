package store

import (
	"context"

	"driftline/probe/internal/driver/confine"
)

// confinedDisk is the disk, less what its context rules out.
type confinedDisk struct{ disk Disk }

func (c confinedDisk) Stat(ctx context.Context, path string) (Entry, error) {
	if err := confine.Check(ctx, path); err != nil {
		return Entry{}, err
	}
	return c.disk.Stat(ctx, path)
}

func (c confinedDisk) List(ctx context.Context, folder, glob string) ([]Entry, error) {
	if err := confine.Check(ctx, folder); err != nil {
		return nil, err
	}
	return c.disk.List(ctx, folder, glob)
}

func (c confinedDisk) Open(ctx context.Context, path string) (File, error) {
	if err := confine.Check(ctx, path); err != nil {
		return nil, err
	}
	return c.disk.Open(ctx, path)
}

func (c confinedDisk) LocalPath(ctx context.Context, path, scratch string) (string, error) {
	if err := confine.Check(ctx, path); err != nil {
		return "", err
	}
	return c.disk.LocalPath(ctx, path, scratch)
}

// diskFor returns the disk as ctx may see it.
func diskFor(ctx context.Context) Store {
	if _, confined := confine.Folders(ctx); confined {
		return confinedDisk{}
	}
	return Disk{}
}
