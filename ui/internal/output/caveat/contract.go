package caveat

import "driftline/model/contract"

// OfTable lists what the check of a data contract's table did not prove. A rule that could not be run is a finding.
func OfTable(table contract.Table) (list List) {
	titles := map[contract.Outcome][]string{}
	for _, rule := range table.Rules {
		title := rule.Title()
		if rule.Outcome == contract.Warned {
			title = rule.String()
		}
		titles[rule.Outcome] = append(titles[rule.Outcome], title)
	}
	list.add(Partial, "Rules not run, which --rows runs", titles[contract.NotRun]...)
	list.add(NotChecked, "Not checked", table.Unproved...)
	list.add(Rule, "Broken, with a severity that passes", titles[contract.Warned]...)
	return list
}
