package probe

import (
	"context"

	"driftline/probe/internal/driver/confine"
)

// Confine returns a context under which probes read no local data outside
// folders, whatever a link, a table's log or a DuckDB view names. Servers and
// object stores are not restricted.
func Confine(ctx context.Context, folders ...string) context.Context {
	return confine.To(ctx, folders...)
}

// CheckConfined returns an error if path, which need not exist, leads outside the folders given to [Confine].
func CheckConfined(ctx context.Context, path string) error { return confine.Check(ctx, path) }
