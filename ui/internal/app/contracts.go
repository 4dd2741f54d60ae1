package app

import (
	"context"
	"errors"

	"driftline/model/contract"
)

// InspectContracts compares the sqlload.toml at path with its live tables. It changes nothing.
func (a *App) InspectContracts(ctx context.Context, path string, opts contract.Options) (contract.Report, error) {
	return contract.Report{}, errors.ErrUnsupported
}
