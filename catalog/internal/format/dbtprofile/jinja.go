package dbtprofile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/loaders"
	"github.com/nikolalohinski/gonja/v2/parser"

	"driftline/model/redact"
)

// errNotJinja stands in for the library's errors, which quote the value.
var errNotJinja = errors.New("is not Jinja that driftline can render; it knows env_var, var, if and Jinja's filters")

// environment has no statement that reads a file or loops.
var environment = sync.OnceValue(func() *exec.Environment {
	statements := map[string]parser.ControlStructureParser{}
	for _, name := range []string{"if", "set", "raw"} {
		statements[name], _ = builtins.ControlStructures.Get(name)
	}
	// Every setting becomes text, so dbt's casts have nothing to do.
	unchanged := func(_ *exec.Evaluator, in *exec.Value, _ *exec.VarArgs) *exec.Value { return in }
	casts := map[string]exec.FilterFunction{
		"as_bool": unchanged, "as_native": unchanged, "as_number": unchanged, "as_text": unchanged,
	}
	return &exec.Environment{
		Context:           exec.EmptyContext(),
		Filters:           exec.NewFilterSet(casts).Update(builtins.Filters),
		Tests:             builtins.Tests,
		ControlStructures: exec.NewControlStructureSet(statements),
		Methods:           builtins.Methods,
	}
})

// renderJinja renders the value of a key, and adds each secret variable that it reads to hidden.
func renderJinja(key, source string, hidden map[string]string) (text string, err error) {
	if !strings.Contains(source, "{{") && !strings.Contains(source, "{%") {
		return source, nil
	}
	scope := &scope{key: key, hidden: hidden}
	defer func() {
		if recover() != nil || err != nil || scope.unset != nil {
			text, err = "", cmp.Or(scope.unset, errNotJinja)
		}
	}()
	const name = "/value"
	loader, err := loaders.NewMemoryLoader(map[string]string{name: source})
	if err != nil {
		return "", err
	}
	syntax := config.New()
	syntax.StrictUndefined = true
	template, err := exec.NewTemplate(name, syntax, loader, environment())
	if err != nil {
		return "", err
	}
	return template.ExecuteToString(exec.NewContext(map[string]any{"env_var": scope.envVar, "var": scope.variable}))
}

// A scope gives a template dbt's functions.
type scope struct {
	key    string
	hidden map[string]string
	unset  error
}

func (s *scope) envVar(args *exec.VarArgs) *exec.Value {
	name := args.First().String()
	value, isSet := os.LookupEnv(name)
	if !isSet {
		return s.fallback(args, fmt.Errorf("needs the environment variable %s, which is not set", name))
	}
	// A password is masked anyway. If it equals the database's name, showing its variable there would reveal it.
	isSecret := strings.HasPrefix(name, "DBT_ENV_SECRET") || redact.IsSecretName(name) && !redact.IsSecretName(s.key)
	if isSecret && len(value) >= redact.ShortestSecret {
		// A host may come back in lower case, and a Snowflake name in upper.
		for _, spelling := range []string{value, strings.ToLower(value), strings.ToUpper(value)} {
			s.hidden[spelling] = "${" + name + "}"
		}
	}
	return exec.AsValue(value)
}

func (s *scope) variable(args *exec.VarArgs) *exec.Value {
	return s.fallback(args, fmt.Errorf("needs the variable %s, which only dbt's --vars can set; "+
		"give var a default, or use env_var", args.First().String()))
}

func (s *scope) fallback(args *exec.VarArgs, unset error) *exec.Value {
	if len(args.Args) > 1 {
		return args.Args[1]
	}
	if value, ok := args.KwArgs["default"]; ok {
		return value
	}
	s.unset = cmp.Or(s.unset, unset)
	return exec.AsValue("")
}
