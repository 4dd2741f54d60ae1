package sqlload

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/tomldoc"
)

const pythonPackage = "sqlload"

// A module is what one Python file declares.
type module struct {
	path, shown string
	// imports gives the dotted name behind each name that the file imports.
	imports map[string][]string
	sources []*call
	tables  []*call
}

// A call is `name = callee(...)`, or `@callee(...)` above the function name.
type call struct {
	in        *module
	name      string
	callee    []string
	arguments *tomldoc.Node
	unpacked  string
}

// name is how another file imports m, less its packages.
func (m *module) name() string {
	if path.Base(m.shown) == "__init__.py" {
		return path.Base(path.Dir(m.shown))
	}
	return strings.TrimSuffix(path.Base(m.shown), ".py")
}

// scan finds the sources that a file assigns, and its functions with a decorator called table.
func (m *module) scan(source string) error {
	m.imports = map[string][]string{}
	var decorators []*call
	all, unclosed := statements(source)
	if slices.ContainsFunc(unclosed, func(t token) bool { return t.kind == wordToken && t.text == "table" }) {
		return fmt.Errorf("%s:%d: a bracket is never closed, which may hide a table", m.shown, unclosed[0].line)
	}
	for _, statement := range all {
		if statement.has(0, "async") {
			statement = statement[1:]
		}
		switch {
		case len(statement) < 2:
		case statement.has(0, "@"):
			if c := m.call(statement[1:]); c != nil && c.callee[len(c.callee)-1] == "table" {
				decorators = append(decorators, c)
			}
			continue
		case statement.has(0, "def"):
			for _, c := range decorators {
				c.name, m.tables = statement[1].text, append(m.tables, c)
			}
		case statement.has(0, "import"):
			m.addImports(nil, statement[1:])
		case statement.has(0, "from"):
			m.addFromImport(statement[1:])
		default:
			m.addAssignment(statement)
		}
		decorators = nil
	}
	return nil
}

func (m *module) call(expression tokens) *call {
	name, rest := expression.dottedName()
	if len(name) == 0 {
		return nil
	}
	c := &call{in: m, callee: name}
	if imported, ok := m.imports[name[0]]; ok {
		c.callee = slices.Concat(imported, name[1:])
	}
	c.arguments, c.unpacked = arguments(rest, expression[0].line)
	return c
}

func (c *call) is(function string) bool {
	return slices.Equal(c.callee, []string{pythonPackage, function})
}

func (m *module) addAssignment(statement tokens) {
	if sides := statement.split("="); len(sides) == 2 && (len(sides[0]) == 1 || sides[0].has(1, ":")) {
		if c := m.call(sides[1]); c != nil && c.is("source") && sides[1].has(len(sides[1])-1, ")") {
			c.name, m.sources = statement[0].text, append(m.sources, c)
		}
	}
}

func (m *module) addFromImport(statement tokens) {
	at := slices.IndexFunc(statement, func(t token) bool { return t.kind == wordToken && t.text == "import" })
	if at < 0 {
		return
	}
	var from []string
	for _, t := range statement[:at] {
		if t.kind == wordToken {
			from = append(from, t.text)
		}
	}
	names := statement[at+1:]
	if inside, ok := names.inside("("); ok {
		names = inside
	}
	if names.has(0, "*") && slices.Equal(from, []string{pythonPackage}) {
		m.imports["source"], m.imports["table"] = []string{pythonPackage, "source"}, []string{pythonPackage, "table"}
	}
	m.addImports(from, names)
}

func (m *module) addImports(from []string, names tokens) {
	for _, item := range names.split(",") {
		switch name, rest := item.dottedName(); {
		case len(rest) == 2 && rest.has(0, "as") && len(name) > 0:
			m.imports[rest[1].text] = slices.Concat(from, name)
		case len(name) == 1:
			m.imports[name[0]] = slices.Concat(from, name)
		}
	}
}

// sourceOf finds the source whose table method c calls, in its own file or one that it imports.
func sourceOf(c *call, modules []*module) *call {
	owner := c.callee[:len(c.callee)-1]
	if len(owner) == 0 {
		return nil
	}
	var named []*call
	for _, m := range modules {
		for _, source := range m.sources {
			if source.name != owner[len(owner)-1] {
				continue
			}
			named = append(named, source)
		}
	}
	// The last assignment above the decorator is the one in force.
	for _, source := range slices.Backward(named) {
		if len(owner) == 1 && source.in == c.in && source.arguments.Line <= c.arguments.Line ||
			len(owner) > 1 && source.in.name() == owner[len(owner)-2] {
			return source
		}
	}
	if len(named) == 1 { // passed on by a package, or imported with *
		return named[0]
	}
	return nil
}
