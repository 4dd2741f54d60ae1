package dbt

import "slices"

// Modified says how each node differs from its self in an earlier manifest, in the words of dbt's
// state:modified: "new", or any of "body", "configs", "relation", "macros" and "contract".
// A node that does not differ is left out.
func (m *Manifest) Modified(state *Manifest) map[*Node][]string {
	changedMacros := m.changedMacros(state)
	modified := map[*Node][]string{}
	for _, n := range m.Nodes {
		earlier := state.Node(n.ID)
		if earlier == nil {
			modified[n] = []string{"new"}
			continue
		}
		note := func(aspect string, differs bool) {
			if differs {
				modified[n] = append(modified[n], aspect)
			}
		}
		now, before := n.Definition, earlier.Definition
		note("body", now.Body != before.Body)
		note("configs", now.Config != before.Config)
		note("relation", now.Relation != before.Relation)
		note("macros", slices.ContainsFunc(now.Macros, func(id string) bool { return changedMacros[id] }))
		note("contract", now.Contract != before.Contract)
	}
	return modified
}

// changedMacros has those whose text differs, and all that call them.
func (m *Manifest) changedMacros(state *Manifest) map[string]bool {
	callers := map[string][]string{}
	var pending []string
	for id, macro := range m.Macros {
		for _, called := range macro.Calls {
			callers[called] = append(callers[called], id)
		}
		if state.Macros[id].Checksum != macro.Checksum {
			pending = append(pending, id)
		}
	}
	changed := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if id := pending[0]; !changed[id] {
			changed[id] = true
			pending = append(pending, callers[id]...)
		}
	}
	return changed
}
