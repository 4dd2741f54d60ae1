package contract

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// propose returns what would adopt the live table, or nil. It marks the findings that this settles.
func (p *plan) propose(columns []liveColumn, pairs []pair, overwrite bool) *Proposal {
	proposal := &Proposal{Location: p.source.Locate(p.key)}
	spelling := p.sourceSpelling(columns)
	taken := map[string]bool{}
	for _, d := range p.entry.Columns {
		taken[d.Column] = true
	}
	var inLiveOrder []string
	for _, pair := range pairs {
		d, live, settled := pair.declared, pair.live, false
		// The loader cannot write a Parquet type that has no portable name.
		adoptable := live != nil && (p.target.Warehouse != Parquet || live.portable.family != passthrough)
		switch {
		case d == nil:
			if name, ok := spelling[live.name]; ok && adoptable && !taken[name] {
				proposal.Columns = append(proposal.Columns, Adopted{Column: name, PhysicalType: live.portable.String()})
				inLiveOrder = append(inLiveOrder, name)
				taken[name] = true
				settled = true
			}
		case !overwrite || pair.finding == nil || d.origin != fromColumns:
		case live == nil:
			proposal.Removed = append(proposal.Removed, d.Column)
			settled = !p.loadedNames(p.settings.Constants)[p.loadedName(d.Column)] // or else the constant declares it
		case adoptable:
			proposal.Columns = append(proposal.Columns, Adopted{d.Column, d.portable.String(), live.portable.String()})
			settled = true
		}
		if d != nil && live != nil {
			inLiveOrder = append(inLiveOrder, d.Column)
		}
		if pair.finding != nil {
			pair.finding.Settled = settled
		}
	}
	if len(proposal.Columns)+len(proposal.Removed) == 0 {
		return nil
	}
	if p.source.Kind == PythonSource {
		proposal.Paste = p.paste(proposal, inLiveOrder)
	} else if _, hasEntry := p.source.Entries[p.key]; !hasEntry {
		proposal.Description = p.comment
	}
	return proposal
}

// sourceSpelling gives the source's name for each live column that came from it.
// If the source's columns are unknown, every live column keeps its name.
func (p *plan) sourceSpelling(columns []liveColumn) map[string]string {
	spelling := make(map[string]string, len(columns))
	if len(p.columns) == 0 {
		for _, column := range columns {
			spelling[column.name] = column.name
		}
	}
	m := p.settings.newMatcher(columns)
	for _, name := range p.columns {
		if at, ok := m.find(name); ok && (name == columns[at].name || spelling[columns[at].name] == "") {
			spelling[columns[at].name] = name
		}
	}
	return spelling
}

// paste spells the columns argument that a Python table has after a proposal.
func (p *plan) paste(proposal *Proposal, inLiveOrder []string) string {
	types := map[string]string{}
	for _, d := range p.entry.Columns {
		types[d.Column] = d.Type
	}
	for _, adopted := range proposal.Columns {
		types[adopted.Column] = adopted.PhysicalType
	}
	for _, name := range proposal.Removed {
		delete(types, name)
	}
	var items []string
	for _, name := range append(inLiveOrder, slices.Sorted(maps.Keys(types))...) {
		if written, ok := types[name]; ok {
			items = append(items, quoteJSON(name)+": "+quoteJSON(written))
			delete(types, name)
		}
	}
	return "columns={" + strings.Join(items, ", ") + "}"
}

func quoteJSON(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}
