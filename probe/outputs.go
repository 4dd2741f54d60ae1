package probe

import (
	"context"

	"driftline/model"
	"driftline/probe/internal/driver/guard"
)

// GuardOutputs starts a run: the context remembers every source that is read under it, for [CheckOutput].
func GuardOutputs(ctx context.Context) context.Context { return guard.Start(ctx) }

// ProtectSources adds to the run sources that have not been read yet.
func ProtectSources(ctx context.Context, sources ...model.Source) { guard.Protect(ctx, sources...) }

// CheckOutput returns an error if creating, replacing or removing the file at
// path would change what a source reads, now or next time. That covers folders,
// globs, links, a database's side files and the whole folder of a Delta Lake or
// Iceberg table. The sources are those given, and those of the run that ctx belongs to.
func CheckOutput(ctx context.Context, path string, sources ...model.Source) error {
	return guard.Check(ctx, []string{path}, sources...)
}
