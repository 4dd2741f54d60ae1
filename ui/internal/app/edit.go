package app

import (
	"context"

	"driftline/catalog"
	"driftline/probe"
)

// CheckEdit returns an error unless each file of an edit is the project's own, and no source reads it.
func CheckEdit(ctx context.Context, project catalog.Project, edit catalog.Edit) error {
	for _, path := range project.Comparisons { // one that has not run is unknown to the guard
		file, _ := project.ReadComparison(path) // with only its baseline at fault, it still has its sides
		probe.ProtectSources(ctx, file.Config.Source, file.Config.Target)
	}
	for _, change := range edit {
		if err := project.CheckOwn(change.Path); err != nil {
			return err
		}
		if err := probe.CheckOutput(ctx, change.Path); err != nil {
			return err
		}
	}
	return nil
}

// ApplyEdit is [catalog.Project.Apply] behind the guard.
func ApplyEdit(ctx context.Context, project catalog.Project, edit catalog.Edit) (undo catalog.Edit, _ error) {
	if err := CheckEdit(ctx, project, edit); err != nil {
		return nil, err
	}
	return project.Apply(edit)
}
