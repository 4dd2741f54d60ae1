package xorq

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftline/model"
)

// bundleLabels are the folders that hold bundled data, in the order of reports.
var bundleLabels = []string{"database_tables", "memtables", "reads", "unknown"}

// A leaf is a table or a file that an expression reads.
type leaf struct {
	*node
	kind, name string
	schema     model.Schema
	kwargs     map[string]*node // of a read
}

// An uncheckable error says why a leaf has no safe or faithful probe.
type uncheckable string

func (u uncheckable) Error() string { return string(u) }

// entryOf sorts the leaves of an expression into bundled, pinned, unchecked and probed.
func entryOf(expr, profiles *node) (model.Entry, error) {
	g, err := newGraph(expr)
	if err != nil {
		return model.Entry{}, fmt.Errorf("%s: %w", exprFile, err)
	}
	leaves, pinned, err := g.leaves()
	if err != nil {
		return model.Entry{}, fmt.Errorf("%s: %w", exprFile, err)
	}
	var entry model.Entry
	bundled := map[string]int{}
	usage, profileOf := traceUses(g), profiles.Index()
	for _, l := range leaves {
		switch path := l.kwargs["read_path"]; {
		case !path.IsNull():
			bundled[bundleLabel(path.Text())]++
		case pinned[l.node]:
			entry.Pinned++
		default:
			request, err := l.request(profileOf)
			if reason, ok := errors.AsType[uncheckable](err); ok {
				entry.Unchecked = append(entry.Unchecked, model.UncheckedSource{
					Kind:   l.kind,
					Name:   l.name,
					Reason: string(reason),
				})
				continue
			}
			recording := model.Recording{Kind: l.kind, Name: l.name, Schema: l.schema, Request: request}
			recording.Uses, recording.UsesKnown = usage.of(l)
			if err != nil {
				recording.Fault = faultOf(err)
			}
			entry.Recordings = append(entry.Recordings, recording)
		}
	}
	for _, label := range bundleLabels {
		if count := bundled[label]; count > 0 {
			entry.Bundled = append(entry.Bundled, model.BundleCount{Label: label, Count: count})
		}
	}
	return entry, nil
}

func bundleLabel(readPath string) string {
	folder, _, _ := strings.Cut(strings.ReplaceAll(readPath, `\`, "/"), "/")
	if !slices.Contains(bundleLabels, folder) {
		return "unknown"
	}
	return folder
}

// leaves returns the leaves in the order of their refs, and those that only a pinned cache leads to.
func (g *graph) leaves() (leaves []leaf, pinned map[*node]bool, err error) {
	reached, err := g.reachable(true)
	if err != nil {
		return nil, nil, err
	}
	live, _ := g.reachable(false) // a part of the same walk
	pinned = map[*node]bool{}
	for _, ref := range slices.Sorted(maps.Keys(reached)) {
		n := g.nodes[ref]
		if op := opOf(n); op != model.DatabaseTable && op != model.FileRead {
			continue
		}
		l, err := g.leafOf(n)
		if err != nil {
			return nil, nil, fmt.Errorf("node %q: %w", ref, err)
		}
		leaves = append(leaves, l)
		pinned[n] = !live[ref]
	}
	return leaves, pinned, nil
}

func (g *graph) leafOf(n *node) (l leaf, err error) {
	l = leaf{node: n, kind: opOf(n)}
	if l.schema, err = g.schemaOf(n); err != nil {
		return l, err
	}
	if l.kwargs, err = keywords(n.Get("read_kwargs")); err != nil {
		return l, fmt.Errorf("read_kwargs %w", err)
	}
	if l.kind == model.FileRead {
		l.name = cmp.Or(model.Source{Paths: l.kwargs["hash_path"].Texts()}.Name(), n.Get("name").Text())
	} else if n.Get("table").IsScalar() {
		l.name = strings.Join(l.table(), ".")
	}
	if l.name == "" {
		return l, errors.New("it names no table or path")
	}
	return l, nil
}

func (l leaf) table() model.TableName {
	namespace := l.Get("namespace")
	name := model.TableName{namespace.Get("catalog").Text(), namespace.Get("database").Text(), l.Get("table").Text()}
	return slices.DeleteFunc(name, func(segment string) bool { return segment == "" })
}

// request says how to probe l. With an error it still names the source, as far as it can.
func (l leaf) request(profiles map[string]*node) (model.Request, error) {
	key := l.Get("profile").Text()
	profile := profiles[key]
	backend := profile.Get("con_name").Text()
	req := model.Request{Reading: model.XorqReading}
	var err error
	if l.kind == model.FileRead {
		req, err = l.readRequest(backend)
	} else {
		req.Source.Table = l.table()
		req.Source.Connection, err = connectionOf(backend, profile.Get("kwargs_tuple"))
	}
	switch namespace := l.Get("namespace"); {
	case backend == "":
		err = fmt.Errorf("it names the profile %q, which %s does not hold", key, profilesFile)
	case namespace.Get("catalog").Text() != "" && namespace.Get("database").Text() == "":
		err = fmt.Errorf("catalog %q without a database", namespace.Get("catalog").Text())
	}
	return req, err
}

// keywords reads Python keyword arguments, saved as a mapping or a list of pairs.
func keywords(n *node) (map[string]*node, error) {
	malformed := errors.New("is not a list of names and values")
	if n.IsScalar() {
		return nil, malformed
	}
	kwargs := n.Index()
	for _, item := range n.Items() {
		pair := item.Items()
		if len(pair) != 2 || !pair[0].IsScalar() {
			return nil, malformed
		}
		kwargs[pair[0].Text()] = pair[1]
	}
	return kwargs, nil
}
