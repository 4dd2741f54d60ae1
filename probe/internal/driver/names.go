package driver

import "context"

type namesOnlyKey struct{}

// NamesOnly lets a [Lister] leave out the columns, where each table's would cost a request.
func NamesOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, namesOnlyKey{}, true)
}

// WantsNamesOnly reports whether ctx came from [NamesOnly].
func WantsNamesOnly(ctx context.Context) bool { return ctx.Value(namesOnlyKey{}) != nil }
