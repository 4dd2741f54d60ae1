package yaml11

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Parse reads a file that holds one document. An error is an [*Error].
func Parse(data []byte) (Value, error) {
	node, err := document(data)
	if _, located := errors.AsType[*Error](err); located {
		return Value{}, err
	}
	if err != nil {
		return Value{}, locate(data, err)
	}
	return Resolve(node)
}

func document(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first, second yaml.Node
	for _, node := range []*yaml.Node{&first, &second} {
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			return &first, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, &Error{second.Line, second.Column, "a second document starts here, and the file must hold one"}
}

// locate finds the line of a syntax error. The parser gives only a line at or
// before it, so this looks for the shortest run of lines that fails in the same way.
func locate(data []byte, err error) *Error {
	from, problem := splitError(err)
	lines := bytes.SplitAfter(bytes.TrimRight(data, "\r\n"), []byte("\n"))
	from = min(max(from, 1), len(lines))
	line := from + sort.Search(len(lines)-from, func(i int) bool {
		_, err := document(bytes.Join(lines[:from+i], nil))
		if err == nil {
			return false
		}
		_, again := splitError(err)
		return Explain(again) == Explain(problem)
	})
	indent := len(lines[line-1]) - len(bytes.TrimLeft(lines[line-1], " "))
	return &Error{line, indent + 1, Explain(problem)}
}

func splitError(err error) (line int, problem string) {
	m := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(m[1])
	return line, m[2]
}

// Explain adds what to try to a message of the YAML library, and drops what it may quote of a secret.
func Explain(problem string) string {
	switch {
	case strings.Contains(problem, "unknown anchor"): // its name may be a password that starts with *
		return "an alias names no anchor; quote text that starts with *"
	case strings.Contains(problem, "UTF-8"), strings.Contains(problem, "Unicode character"):
		return "the text is not UTF-8; save the file as UTF-8"
	case strings.Contains(problem, "cannot start any token"):
		return problem + "; indent with spaces, not tabs, and quote text that starts with @, % or `"
	case strings.Contains(problem, "unknown escape"):
		return problem + "; put text that holds a backslash in single quotes"
	case strings.Contains(problem, "expected ',' or"):
		return problem + "; close the bracket, and inside brackets quote text that holds ${NAME}"
	}
	return problem
}
