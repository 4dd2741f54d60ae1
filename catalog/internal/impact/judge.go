package impact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"driftline/catalog/internal/lineage"
	"driftline/model"
	"driftline/model/dbt"
)

// judge says what the change does to n, some of whose inputs it has reached. It returns nil for nothing.
func (t *trace) judge(n *dbt.Node, inputs []*dbt.Node) *hit {
	worst := slices.MaxFunc(inputs, func(a, b *dbt.Node) int { return t.hits[a].whole.Compare(t.hits[b].whole) })
	inherited := t.hits[worst].whole
	if n.Kind == dbt.Test { // a model's tests go with it, and would only crowd the list
		inherited = ""
	}
	inputs = slices.DeleteFunc(slices.Clone(inputs), func(input *dbt.Node) bool { return !t.hasColumnsHit(input) })
	var own *hit
	if len(inputs) > 0 && inherited != model.Breaks {
		own = t.judgeColumns(n, inputs)
	}
	switch {
	case inherited == "":
		return own
	case own == nil:
		return &hit{effect: inherited, whole: inherited, via: worst}
	case inherited.Compare(own.effect) > 0:
		own.effect, own.via, own.why = inherited, worst, ""
	}
	own.whole = own.whole.Worse(inherited)
	return own
}

func (t *trace) judgeColumns(n *dbt.Node, inputs []*dbt.Node) (h *hit) {
	switch {
	case n.Kind == dbt.Test && n.SQL == "" && n.Test != nil && readsOnlyItsColumn[n.Test.Name]:
		h = t.judgeText(strings.Join(n.Test.Columns, " ")+" "+n.Test.Where, inputs, "it tests ")
	case n.Kind == dbt.Model, n.Kind == dbt.Snapshot, n.Kind == dbt.Test, n.SQL != "":
		h = t.judgeQuery(n, inputs)
	case len(t.columnsHit(inputs)) > 0:
		h = t.doubt("the columns that it reads are not declared")
		if slices.ContainsFunc(inputs, func(input *dbt.Node) bool { return t.hits[input].lost != nil }) {
			h.effect, h.whole = model.MayBreak, model.MayBreak
		}
	}
	if h != nil && h.via == nil {
		h.via = inputs[0]
	}
	return h
}

var readsOnlyItsColumn = map[string]bool{"unique": true, "not_null": true, "accepted_values": true}

// columnsHit lists the columns of some nodes that go or are altered.
func (t *trace) columnsHit(nodes []*dbt.Node) (names []string) {
	for _, n := range nodes {
		names = slices.Concat(names, t.hits[n].lost, t.hits[n].derived)
	}
	return names
}

func (t *trace) doubt(why string) *hit {
	return &hit{effect: model.MayUse, whole: model.MayUse, why: why}
}

// judgeText looks for the affected columns in text that is not parsed.
func (t *trace) judgeText(text string, inputs []*dbt.Node, verb string) *hit {
	for _, input := range inputs {
		for i, name := range t.columnsHit([]*dbt.Node{input}) {
			if !mentions(text, strings.ToLower(name)) {
				continue
			}
			h := t.doubt(verb + name)
			h.via = input
			if i < len(t.hits[input].lost) {
				h.effect, h.whole = model.MayBreak, model.MayBreak
			}
			return h
		}
	}
	return nil
}

func (t *trace) judgeQuery(n *dbt.Node, inputs []*dbt.Node) *hit {
	q := t.query(n)
	if q.unknown != nil {
		if len(t.columnsHit(inputs)) == 0 && n.Kind == dbt.Test && t.change == model.ChangeAdded {
			return nil
		}
		return t.doubt(q.unknown.Error())
	}
	h := t.compare(n, q, inputs)
	if h.whole == model.Breaks {
		return h
	}
	h.worsen(t.judgeTable(n, h))
	t.hits[n] = h // so that its own columns are looked for too
	h.worsen(t.judgeText(n.Settings, append(slices.Clip(inputs), n), "its settings name "))
	delete(t.hits, n)
	if h.via == n {
		h.via = nil
	}
	h.worsen(t.judgeUnseen(n, q, inputs))
	if h.effect == "" && t.reshaped[tableOf(n)] == nil {
		return nil
	}
	return h
}

// judgeTable says what it means for n's table that its query gives other columns than before.
func (t *trace) judgeTable(n *dbt.Node, h *hit) *hit {
	fails := func(effect model.Effect, why string) *hit { return &hit{effect: effect, whole: effect, why: why} }
	isReshaped, isRetyped := len(h.lost)+len(h.gained) > 0, h.derived != nil && t.change == model.ChangeRetyped
	switch {
	case isReshaped && n.ContractEnforced:
		return fails(model.Breaks, "its columns no longer fit its contract")
	case isReshaped && n.FailsOnSchemaChange:
		return fails(model.MayBreak, "its on_schema_change is fail")
	case h.lost != nil && keepsOldRows(n):
		return fails(model.MayBreak, "it adds rows to a table that has the column")
	case h.gained != nil && n.Kind == dbt.Snapshot && mentions(n.Settings, "all"):
		return fails(model.MayUse, "its check_cols is all")
	case isRetyped && h.effect == model.PassesOn && n.ContractEnforced:
		return fails(model.MayBreak, "its contract fixes the type")
	case len(h.lost)+len(h.derived) > 0 && t.columns(n) == nil: // so its readers' names cannot be bound to it
		return &hit{whole: model.MayUse}
	case h.derived != nil && keepsOldRows(n):
		return &hit{effect: model.Uses}
	}
	return nil
}

// worsen takes on what is worse in other, which may be nil.
func (h *hit) worsen(other *hit) {
	if other == nil {
		return
	}
	if other.effect.Compare(h.effect) > 0 {
		h.effect, h.why, h.via = other.effect, other.why, cmp.Or(other.via, h.via)
	}
	h.whole = h.whole.Worse(other.whole)
}

// conditional finds the branches of a model's Jinja. One is compiled, and the next run may take another.
var conditional = regexp.MustCompile(`(?s)\{%-?\s*if\b.*\bendif\b`)

// judgeUnseen looks for uses that the compiled SQL does not show.
func (t *trace) judgeUnseen(n *dbt.Node, q *query, inputs []*dbt.Node) *hit {
	for _, input := range inputs {
		if bare := unquoted(input.Identifier); input.HasTable() && q.Tables[bare] && bare != tableOf(input) {
			return t.doubt("it reads a table named " + bare + ", with no schema")
		}
		if t.hits[input].gained != nil && t.adapts(n) {
			return t.doubt("its Jinja looks up columns")
		}
		isRead := q.Tables[tableOf(input)] || isEphemeral(input)
		if !isRead && slices.Contains(n.Parents, input) && len(t.columnsHit([]*dbt.Node{input})) > 0 {
			return t.doubt("it depends on " + input.Label() + " outside its query")
		}
	}
	for _, name := range t.columnsHit(inputs) {
		if mentions(conditional.FindString(n.Template), strings.ToLower(name)) {
			return t.doubt("a branch of its Jinja names " + name)
		}
	}
	return nil
}

// compare binds n's query to the tables as the change leaves them, and sets that against what it was.
func (t *trace) compare(n *dbt.Node, q *query, inputs []*dbt.Node) *hit {
	before, after := q.Result, q.Result
	if len(t.reshaped) > 0 {
		after = t.bind(q, t.reshaped)
	}
	h := &hit{via: t.through(before, inputs)}
	if fault := newFault(before, after); fault != "" {
		h.effect, h.why = model.Breaks, "it "+fault
		if t.adapts(n) {
			h.effect, h.why = model.MayBreak, h.why+", but its Jinja looks up columns"
		} else if !t.alone && !strings.HasPrefix(fault, "names") {
			h.effect = model.MayBreak
		}
		h.whole = h.effect
		return h
	}

	names, namesAfter := namesOf(before.Outputs), namesOf(after.Outputs)
	if !slices.Equal(names, namesAfter) {
		h.lost, h.gained = orNil(without(names, namesAfter)), orNil(without(namesAfter, names))
		t.reshape(n, h, namesAfter)
	}
	h.derived = t.derived(before, after)
	hitsRows := t.meets(before.Rows) || !maps.Equal(before.Rows, after.Rows)
	switch {
	case before.Named.Meets(t.gone):
		h.effect, h.whole, h.why = model.MayBreak, model.MayBreak, "it reads the column, but its query may run without"
	case hitsRows:
		h.effect, h.whole, h.why = model.Uses, model.MayUse, "it filters, joins or groups on it"
	case t.meets(before.Rest):
		h.effect, h.whole, h.why = model.Uses, model.MayUse, "it passes it on among columns that are not known"
	case t.meets(before.Named), h.derived != nil && len(t.reshaped) > 0:
		h.effect = model.Uses
	case len(h.lost)+len(h.derived) > 0:
		h.effect = model.PassesOn
	}
	return h
}

func orNil(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return names
}

func (t *trace) meets(columns lineage.Set) bool {
	return columns.Meets(t.gone) || columns.Meets(t.altered)
}

// through picks the input by which a query is most plainly reached.
func (t *trace) through(result lineage.Result, inputs []*dbt.Node) *dbt.Node {
	for _, input := range inputs {
		for _, name := range t.columnsHit([]*dbt.Node{input}) {
			if result.Named[lineage.Column{Table: tableOf(input), Name: strings.ToLower(name)}] {
				return input
			}
		}
	}
	return inputs[0]
}

func newFault(before, after lineage.Result) (first string) {
	for fault := range after.Faults {
		if !before.Faults[fault] && (first == "" || fault.Message < first) {
			first = fault.Message
		}
	}
	return first
}

// reshape notes the columns that n is left with.
func (t *trace) reshape(n *dbt.Node, h *hit, outputs []string) {
	switch had := t.columns(n); {
	case isEphemeral(n), had != nil && len(had)+len(h.gained) == len(outputs)+len(h.lost):
		t.reshaped[tableOf(n)] = outputs
	case had != nil:
		t.reshaped[tableOf(n)] = append(without(had, h.lost), h.gained...)
	}
}

// derived lists the outputs that stay, and come from an affected column or from other columns than before.
func (t *trace) derived(before, after lineage.Result) (names []string) {
	origins := make(map[string]lineage.Set, len(after.Outputs))
	for _, output := range slices.Backward(after.Outputs) {
		origins[output.Name] = output.From
	}
	for _, output := range before.Outputs {
		now, stays := origins[output.Name]
		isRewired := output.Name != lineage.Unnamed && !maps.Equal(now, output.From)
		if stays && (t.meets(output.From) || isRewired) {
			names = append(names, output.Name)
		}
	}
	return names
}
