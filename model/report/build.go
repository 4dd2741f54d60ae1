package report

import (
	"slices"

	"driftline/model/compare"
)

// A Build is what a [Migration] of two builds of a dbt project knows beyond its tables.
// The source is the earlier build, and the target is this one.
type Build struct {
	Project string `json:"project"`
	// Models has each model, seed and snapshot that was selected or removed, parents first.
	Models []BuildModel `json:"models"`
	// Exposures has those that follow any of them.
	Exposures []Exposure `json:"exposures"`
	FailOn    FailOn     `json:"fail_on"`
	// Notes say in what ways the artifacts are partial or out of date.
	Notes []string `json:"notes,omitempty"`
}

// FailOn says which differences fail a run.
type FailOn string

// The values of --fail-on.
const (
	FailOnAny   FailOn = "any"
	FailOnUsed  FailOn = "used"
	FailOnNever FailOn = "never"
)

// A BuildModel is one model, under the name that its table has in the migration.
type BuildModel struct {
	Name string `json:"name"`
	ID   string `json:"unique_id"`
	File string `json:"file,omitempty"`
	// Modified says what of it was edited, in dbt's words, such as "body" or "new". It is empty if nothing was.
	Modified []string `json:"modified,omitempty"`
	// NotBuilt says why this build has no table to compare, if it has none.
	NotBuilt string `json:"not_built,omitempty"`
	// Stale is set if dbt's last run left it out or came before an edit, so that its table may not follow its code.
	Stale bool `json:"stale,omitempty"`
	// Unread lists the columns that provably nothing in the project reads. It is worked out only under [FailOnUsed].
	Unread []string `json:"unread_columns,omitempty"`
	// IsLeaf is set if only tests depend on it.
	IsLeaf bool `json:"is_leaf,omitempty"`
}

// IsNew reports whether the earlier manifest lacks the model.
func (b BuildModel) IsNew() bool { return slices.Contains(b.Modified, "new") }

// An Exposure is a dashboard or another use of some of a build's models.
type Exposure struct {
	Name  string `json:"name"`
	Type  string `json:"type,omitempty"`
	Owner string `json:"owner,omitempty"`
	URL   string `json:"url,omitempty"`
	// Reads has the models that it depends on. Follows has those that reach it through others, which were not compared.
	Reads   []string `json:"reads,omitempty"`
	Follows []string `json:"follows,omitempty"`
}

// Model returns the model of this name, or else the zero value.
func (b *Build) Model(name string) BuildModel {
	if i := slices.IndexFunc(b.Models, func(m BuildModel) bool { return m.Name == name }); i >= 0 {
		return b.Models[i]
	}
	return BuildModel{}
}

// A Hit is an exposure whose data changed, or may have.
type Hit struct {
	Exposure
	// Changed has the models that it reads and that differ.
	Changed []string `json:"changed,omitempty"`
	// Unproved has the other models that may have changed it.
	Unproved []string `json:"unproved,omitempty"`
}

// Hits lists the exposures that a build's differences reach, those that read a changed model first.
func (m Migration) Hits() (hits []Hit) {
	var maybe []Hit
	differs := m.differing()
	for _, exposure := range m.Build.Exposures {
		hit := Hit{Exposure: exposure}
		for _, name := range slices.Concat(exposure.Reads, exposure.Follows) {
			changed, isKnown := differs[name]
			switch {
			case slices.Contains(hit.Changed, name), slices.Contains(hit.Unproved, name):
			case changed && slices.Contains(exposure.Reads, name):
				hit.Changed = append(hit.Changed, name)
			case changed || !isKnown:
				hit.Unproved = append(hit.Unproved, name)
			}
		}
		if len(hit.Changed) > 0 {
			hits = append(hits, hit)
		} else if len(hit.Unproved) > 0 {
			maybe = append(maybe, hit)
		}
	}
	return append(hits, maybe...)
}

// differing says of each model whether its rows or columns changed, if that is known.
func (m Migration) differing() map[string]bool {
	differs := map[string]bool{}
	for _, name := range slices.Concat(m.SourceOnly, m.TargetOnly) {
		differs[name] = true
	}
	for _, table := range m.Tables {
		if table.Summary == nil {
			continue
		}
		if changed := HasChanged(*table.Summary); changed || !m.Build.Model(table.Path).Stale {
			differs[table.Path] = changed
		}
	}
	return differs
}

// HasChanged reports whether a model's rows or columns differ, even in a way that passes.
func HasChanged(s compare.Summary) bool {
	return s.TotalMismatches()+s.Accepted > 0 || len(s.SourceOnly)+len(s.TargetOnly) > 0 ||
		slices.ContainsFunc(s.Structure, func(f compare.Finding) bool { return f.IsLoss() || f.Kind == compare.TypeWidened })
}

// Gate is the state that decides the exit code: [Migration.State], less what a build's FailOn lets pass.
// Nothing lets a comparison pass that did not finish.
func (m Migration) Gate() State {
	if m.Build == nil || m.Build.FailOn == FailOnAny {
		return m.State()
	}
	switch {
	case m.Build.FailOn == FailOnUsed && len(m.Used()) > 0:
		return Drifted
	case m.Build.FailOn == FailOnNever && m.BuiltNothing() && !m.Incomplete:
	case m.Tally()[Failed] > 0:
		return Failed
	}
	return Equal
}

// BuiltNothing reports whether there were models to compare, and the build has none of them. That is no match.
func (m Migration) BuiltNothing() bool {
	isUnbuilt := func(model BuildModel) bool { return model.NotBuilt != "" && !slices.Contains(m.Excluded, model.Name) }
	return m.Build != nil && len(m.Tables)+len(m.SourceOnly)+len(m.TargetOnly) == 0 &&
		slices.ContainsFunc(m.Build.Models, isUnbuilt)
}

// Used names the models of a build whose differences fail under [FailOnUsed].
func (m Migration) Used() (names []string) {
	for _, table := range m.Tables {
		if table.State() == Drifted && m.Build.Model(table.Path).isUsed(*table.Summary) {
			names = append(names, table.Path)
		}
	}
	for _, name := range m.SourceOnly {
		if !m.Build.Model(name).IsLeaf {
			names = append(names, name)
		}
	}
	for _, name := range m.TargetOnly {
		if !m.Build.Model(name).IsNew() { // so the earlier build's table was not found
			names = append(names, name)
		}
	}
	return names
}

// isUsed is false only if each difference is in a column that nothing reads.
func (b BuildModel) isUsed(s compare.Summary) bool {
	var columns []string
	for _, column := range s.Columns {
		if column.Mismatches > 0 {
			columns = append(columns, column.Name)
		}
	}
	for _, finding := range s.Structure {
		if s.Strict && finding.IsLoss() {
			if len(finding.Columns) == 0 {
				return true
			}
			columns = append(columns, finding.Columns...)
		}
	}
	isRead := func(column string) bool { return !slices.Contains(b.Unread, column) }
	return s.Added+s.Removed > 0 || slices.ContainsFunc(columns, isRead)
}
