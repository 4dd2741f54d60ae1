package app

import (
	"context"

	"driftline/catalog"
	"driftline/model/contract"
	"driftline/probe"
)

// InspectContracts compares the sqlload.toml at path with its live tables. It changes nothing.
// project is the one in which the file was found, or zero.
func (a *App) InspectContracts(
	ctx context.Context, project catalog.Project, path string, opts contract.Options,
) (contract.Report, error) {
	_, report, err := a.inspectContracts(ctx, project, path, opts)
	return report, err
}

// AdoptContracts writes what would adopt the live tables into the file, and reports what is left.
func (a *App) AdoptContracts(
	ctx context.Context, project catalog.Project, path string, opts contract.Options,
) (contract.Report, error) {
	opts.Propose = true
	file, report, err := a.inspectContracts(ctx, project, path, opts)
	if err != nil {
		return report, err
	}
	if err := probe.CheckOutput(ctx, path); err != nil {
		return report, err
	}
	return file.Adopt(report)
}

// PreviewAdoption returns what [App.AdoptContracts] would write, as a unified diff.
func (a *App) PreviewAdoption(
	ctx context.Context, project catalog.Project, path string, opts contract.Options,
) (_ contract.Report, diff string, err error) {
	opts.Propose = true
	file, report, err := a.inspectContracts(ctx, project, path, opts)
	if err != nil {
		return report, "", err
	}
	return file.PreviewAdoption(report)
}

// AdoptionEdit is [App.PreviewAdoption] with the edit itself.
func (a *App) AdoptionEdit(
	ctx context.Context, project catalog.Project, path string, opts contract.Options,
) (contract.Report, catalog.Edit, error) {
	opts.Propose = true
	file, report, err := a.inspectContracts(ctx, project, path, opts)
	if err != nil {
		return report, nil, err
	}
	return file.AdoptionEdit(report)
}

func (a *App) inspectContracts(
	ctx context.Context, project catalog.Project, path string, opts contract.Options,
) (*catalog.ContractFile, contract.Report, error) {
	file, err := project.LoadContracts(path)
	if err != nil {
		return nil, contract.Report{}, err
	}
	report, err := a.prober.InspectContracts(ctx, file.Project(), opts)
	return file, report, err
}
