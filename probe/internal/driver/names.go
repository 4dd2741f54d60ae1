package driver

import (
	"context"

	"driftline/model"
)

type wantedKey struct{}

// OnlyColumnsOf lets a [Lister] give only the names of the other tables, where columns cost a request each.
func OnlyColumnsOf(ctx context.Context, isWanted func(model.Table) bool) context.Context {
	return context.WithValue(ctx, wantedKey{}, func(table model.Table) bool {
		return WantsColumns(ctx, table) && isWanted(table)
	})
}

// NamesOnly is [OnlyColumnsOf] no table.
func NamesOnly(ctx context.Context) context.Context {
	return OnlyColumnsOf(ctx, func(model.Table) bool { return false })
}

// WantsColumns reports whether a listing under ctx needs a table's columns.
func WantsColumns(ctx context.Context, table model.Table) bool {
	isWanted, isNarrowed := ctx.Value(wantedKey{}).(func(model.Table) bool)
	return !isNarrowed || isWanted(table)
}
