package xorq

import "slices"

// maxTraceSteps bounds the search for used columns. Past it, use is unknown.
const maxTraceSteps = 500_000

// A usage proves which columns an expression needs of its leaves, by pushing
// the needs of the result down through the relations that it understands.
type usage struct {
	*graph
	needed   map[column]bool
	visited  map[*node]bool // relations whose rows matter
	unknown  map[*node]bool // relations below one that is not understood
	defining map[*node]map[string]*node
	steps    int
	blind    bool // any column of any leaf may be needed
}

type column struct {
	relation *node
	name     string
}

func traceUses(g *graph) *usage {
	u := &usage{
		graph:    g,
		needed:   map[column]bool{},
		visited:  map[*node]bool{},
		unknown:  map[*node]bool{},
		defining: map[*node]map[string]*node{},
	}
	u.needAll(g.root)
	return u
}

// of returns the columns of l that are proved needed, and whether no other can be.
func (u *usage) of(l leaf) (uses []string, known bool) {
	for _, c := range l.schema {
		if u.needed[column{l.node, c.Name}] {
			uses = append(uses, c.Name)
		}
	}
	return uses, u.visited[l.node] && !u.unknown[l.node] && !u.blind
}

// step resolves a reference to a relation. It returns nil once the search must stop.
func (u *usage) step(relation *node) *node {
	if ref, ok := refOf(relation); ok {
		relation = u.nodes[ref]
	}
	u.steps++
	if u.steps > maxTraceSteps || relation == nil {
		u.blind = true
		return nil
	}
	return relation
}

// passesThrough returns the input of a relation that hands on its columns as they are.
func passesThrough(relation *node) (input *node, ok bool) {
	switch opOf(relation) {
	case "Filter", "Sort", "Limit", "Distinct", "DropColumns", "JoinReference", "CachedNode", "Tag", "HashingTag",
		"CacheTag":
		return relation.Get("parent"), true
	case "RemoteTable":
		return relation.Get("remote_expr"), true
	case "Union", "Intersection", "Difference":
		return relation.Get("left"), true
	case "SelfReference":
		return append(relation.Get("args").Items(), nil)[0], true
	}
	return nil, false
}

// definitions returns the expressions behind the columns of a relation that makes new ones.
func (u *usage) definitions(relation *node) map[string]*node {
	if _, ok := u.defining[relation]; !ok {
		switch opOf(relation) {
		case "Project", "JoinChain":
			u.defining[relation] = relation.Get("values").Index()
		case "Aggregate":
			u.defining[relation] = relation.Get("metrics").Index() // visit takes care of the groups
		}
	}
	return u.defining[relation]
}

func (u *usage) need(relation *node, name string) {
	if relation = u.step(relation); relation == nil || u.needed[column{relation, name}] {
		return
	}
	u.needed[column{relation, name}] = true
	u.visit(relation)
	if input, ok := passesThrough(relation); ok {
		u.need(input, name)
	} else {
		u.scan(u.definitions(relation)[name])
	}
}

// needAll marks every column of a relation as needed.
func (u *usage) needAll(relation *node) {
	u.visit(relation)
	dropped := map[string]bool{}
	for relation = u.step(relation); relation != nil; {
		for _, name := range relation.Get("columns_to_drop").Get("values").Texts() {
			dropped[name] = true
		}
		input, ok := passesThrough(relation)
		if !ok {
			break
		}
		relation = u.step(input)
	}
	columns := []*node{relation.Get("values"), relation.Get("metrics"), u.schemas[relation.Get("schema_ref").Text()]}
	for _, group := range columns {
		for name := range group.Pairs() {
			if !dropped[name] {
				u.need(relation, name)
			}
		}
	}
}

// visit marks as needed the columns that decide which rows a relation has, such as those of a filter or a join.
func (u *usage) visit(relation *node) {
	if relation = u.step(relation); relation == nil || u.visited[relation] {
		return
	}
	u.visited[relation] = true
	input, passes := passesThrough(relation)
	switch op := opOf(relation); {
	case op == "DatabaseTable", op == "Read", op == "UnboundTable":
	case op == "Distinct", op == "RemoteTable", op == "CachedNode": // these compare or move whole rows
		u.needAll(input)
	case op == "Union", op == "Intersection", op == "Difference":
		u.needAll(input)
		u.needAll(relation.Get("right"))
	case op == "JoinChain":
		u.visit(relation.Get("first"))
		for _, link := range relation.Get("rest").Items() {
			u.visit(link.Get("table"))
			u.scan(link.Get("predicates"))
		}
	case op == "Project", op == "Aggregate":
		u.visit(relation.Get("parent"))
		for _, group := range relation.Get("by").Pairs() {
			u.scan(group)
		}
	case passes:
		u.visit(input)
		for _, key := range []string{"predicates", "keys", "n", "offset"} {
			u.scan(relation.Get(key))
		}
	default:
		u.markUnknown(relation)
	}
}

// scan marks as needed every column that a value expression reads.
func (u *usage) scan(value *node) {
	if _, isRelation := refOf(value); isRelation {
		u.markUnknown(value)
		return
	}
	switch opOf(value) {
	case "Field":
		u.need(value.Get("relation"), value.Get("name").Text())
	case "CountStar":
		u.visit(value.Get("arg"))
		u.scan(value.Get("where"))
	case "CountDistinctStar":
		u.needAll(value.Get("arg"))
		u.scan(value.Get("where"))
	case "InSubquery":
		u.needAll(value.Get("haystack"))
		u.scan(value.Get("needle"))
	case "ScalarSubquery":
		u.needAll(value.Get("rel"))
	case "ExistsSubquery":
		u.visit(value.Get("rel"))
	case "Literal":
	default:
		for _, part := range children(value) {
			u.scan(part)
		}
	}
}

// markUnknown records that any column of the leaves below n may be needed.
func (u *usage) markUnknown(n *node) {
	if n = u.step(n); n == nil || u.unknown[n] {
		return
	}
	u.unknown[n] = true
	if slices.Contains([]string{"SQLStringView", "SQLQueryResult"}, opOf(n)) {
		u.blind = true // SQL text can name any table
	}
	for _, part := range children(n) {
		u.markUnknown(part)
	}
}

func children(n *node) []*node {
	parts := n.Items()
	for _, part := range n.Pairs() {
		parts = append(parts, part)
	}
	return slices.DeleteFunc(parts, func(part *node) bool { return len(part.Content) == 0 })
}
