package dbt

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
)

// A Selection chooses nodes in the syntax of dbt's --select and --exclude. With no Select, it has them all.
type Selection struct {
	Select, Exclude []string
	// State is the manifest that state:modified compares with.
	State *Manifest
}

type nodeSet = map[*Node]bool

// Select returns the chosen nodes, in the manifest's order. A word of Select
// that names no node is an error, unless it is about the state.
func (m *Manifest) Select(selection Selection) ([]*Node, error) {
	s := selector{Manifest: m, state: selection.State}
	excluded, err := s.union(selection.Exclude)
	if err != nil {
		return nil, err
	}
	s.mustMatch = true
	chosen, err := s.union(selection.Select)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(m.Nodes), func(n *Node) bool {
		return excluded[n] || len(selection.Select) > 0 && !chosen[n]
	}), nil
}

type selector struct {
	*Manifest
	state     *Manifest
	mustMatch bool
}

// union reads a blank as "or", and a comma as "and".
func (s selector) union(arguments []string) (nodeSet, error) {
	all := nodeSet{}
	for word := range strings.FieldsSeq(strings.Join(arguments, " ")) {
		var common nodeSet
		for criterion := range strings.SplitSeq(word, ",") {
			found, err := s.criterion(criterion)
			if err != nil {
				return nil, err
			}
			if common == nil {
				common = found
			}
			maps.DeleteFunc(common, func(n *Node, _ bool) bool { return !found[n] })
		}
		maps.Copy(all, common)
	}
	return all, nil
}

var criterionSyntax = regexp.MustCompile(`^(@)?(\d*\+)?(?:([\w.]+):)?(.*?)(\+\d*)?$`)

func (s selector) criterion(text string) (nodeSet, error) {
	parts := criterionSyntax.FindStringSubmatch(text)
	at, up, method, value, down := parts[1], parts[2], parts[3], parts[4], parts[5]
	matches, err := s.method(method, value)
	if err != nil {
		return nil, fmt.Errorf("cannot select %q: %w", text, err)
	}
	named := nodeSet{}
	for _, n := range s.Nodes {
		if matches(n) {
			named[n] = true
		}
	}
	if len(named) == 0 && s.mustMatch && method != "state" {
		return nil, fmt.Errorf("%q selects nothing in %s%s", text, s.Path, s.hint(method, value))
	}
	parents := func(n *Node) []*Node { return n.Parents }
	children := func(n *Node) []*Node { return n.Children }
	if at != "" {
		return reach(reach(named, "+", children), "+", parents), nil
	}
	found := reach(named, up, parents)
	maps.Copy(found, reach(named, down, children))
	return found, nil
}

func (s selector) hint(method, value string) string {
	var names []string
	for _, n := range s.Nodes {
		switch {
		case n.Kind == Source && method == "" && (n.Label() == value || n.SourceName == value):
			return "; a source is selected as source:" + value
		case method == "tag":
			names = append(names, n.Tags...)
		case n.HasTable() && (n.Kind == Source) == (method == "source"):
			names = append(names, n.Label())
		}
	}
	if nearest := model.Nearest(value, names); nearest != "" {
		return "; the nearest name is " + nearest
	}
	return ""
}

// reach adds what an operator such as "+" or "+2" leads to.
func reach(from nodeSet, operator string, next func(*Node) []*Node) nodeSet {
	found := maps.Clone(from)
	steps, err := strconv.Atoi(strings.Trim(operator, "+"))
	if err != nil && operator != "" {
		steps = -1
	}
	for level := slices.Collect(maps.Keys(from)); len(level) > 0 && steps != 0; steps-- {
		var following []*Node
		for _, n := range level {
			for _, neighbour := range next(n) {
				if !found[neighbour] {
					found[neighbour] = true
					following = append(following, neighbour)
				}
			}
		}
		level = following
	}
	return found
}

func (s selector) method(method, value string) (func(*Node) bool, error) {
	is := func(text string) bool { return fits(value, text) }
	switch {
	case method != "":
	case strings.Contains(value, "/"):
		method = "path"
	case slices.Contains([]string{".sql", ".py", ".csv"}, path.Ext(value)):
		method = "file"
	}
	switch method {
	case "", "fqn":
		return func(n *Node) bool {
			return n.Kind != Source && (n.hasFQN(value, n.FQN) || n.hasFQN(value, rest(n.FQN)))
		}, nil
	case "tag":
		return func(n *Node) bool { return slices.ContainsFunc(n.Tags, is) }, nil
	case "source":
		return func(n *Node) bool {
			return n.Kind == Source && (is(n.SourceName) || is(n.Label()) || is(n.Package+"."+n.Label()))
		}, nil
	case "exposure":
		return func(n *Node) bool { return n.Kind == Exposure && (is(n.Name) || is(n.Package+"."+n.Name)) }, nil
	case "path":
		return func(n *Node) bool { return isUnder(value, n.File) || isUnder(value, n.YAMLFile) }, nil
	case "file":
		return func(n *Node) bool {
			name := path.Base(n.File)
			return is(name) || is(strings.TrimSuffix(name, path.Ext(name)))
		}, nil
	case "package":
		return func(n *Node) bool { return is(n.Package) || value == "this" && n.Package == s.Project }, nil
	case "resource_type":
		return func(n *Node) bool { return string(n.Kind) == value }, nil
	case "config.materialized":
		return func(n *Node) bool { return n.Materialized == value }, nil
	case "state":
		return s.byState(value)
	}
	return nil, fmt.Errorf("%s: is not one of tag:, source:, exposure:, path:, file:, fqn:, package:, "+
		"resource_type:, config.materialized: and state:, which driftline knows", method)
}

func (s selector) byState(value string) (func(*Node) bool, error) {
	if s.state == nil {
		return nil, fmt.Errorf("state:%s needs --state, the folder of an earlier manifest.json", value)
	}
	modified := s.Modified(s.state)
	aspect := strings.TrimPrefix(value, "modified.")
	switch value {
	case "modified", "unmodified":
		return func(n *Node) bool { return (modified[n] != nil) == (value == "modified") }, nil
	case "new", "old":
		return func(n *Node) bool { return (s.state.Node(n.ID) == nil) == (value == "new") }, nil
	case "modified.body", "modified.configs", "modified.relation", "modified.macros", "modified.contract":
		return func(n *Node) bool { return slices.Contains(modified[n], aspect) || s.state.Node(n.ID) == nil }, nil
	}
	return nil, fmt.Errorf("the state is new, old, modified, unmodified or such as modified.body, not %s", value)
}

// hasFQN reports whether a selector names n, or a folder or package that holds it.
func (n *Node) hasFQN(selector string, fqn []string) bool {
	if fits(selector, n.Name) || n.Version != "" && (selector == n.Label() || selector == n.Name+"_v"+n.Version) {
		return true
	}
	whole := strings.Join(fqn, ".")
	return fits(selector, whole) || strings.HasPrefix(whole, selector+".")
}

func rest(list []string) []string { return list[min(1, len(list)):] }

func fits(pattern, text string) bool {
	matched, _ := path.Match(pattern, text) // a malformed pattern is only a name
	return matched || pattern == text
}

func isUnder(pattern, file string) bool {
	for ; file != "" && file != "." && file != "/"; file = path.Dir(file) {
		if fits(path.Clean(pattern), file) {
			return true
		}
	}
	return false
}
