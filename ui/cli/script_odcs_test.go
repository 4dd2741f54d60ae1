package cli_test

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["measures"] = measuresCommand
	scriptCommands["serverenv"] = serverEnvCommand
}

// measuresCommand is `measures`. The last command must have printed each line of testdata/odcs/rules.txt.
func measuresCommand(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.Lines(ts.ReadFile(filepath.Join(ts.Getenv("TESTDATA"), "odcs", "rules.txt"))) {
		if line = strings.TrimSpace(line); !strings.Contains(ts.ReadFile("stdout"), "\n  "+line) {
			ts.Fatalf("stdout lacks: %s", line)
		}
	}
}

// serverEnvCommand is `serverenv ENGINE URL`, which points every contract's server of that engine at URL.
func serverEnvCommand(ts *testscript.TestScript, _ bool, args []string) {
	server, err := url.Parse(args[1])
	ts.Check(err)
	password, _ := server.User.Password()
	for name, value := range map[string]string{
		"HOST": server.Hostname(), "PORT": server.Port(), "DATABASE": strings.TrimPrefix(server.Path, "/"),
		"USERNAME": server.User.Username(), "PASSWORD": password,
	} {
		ts.Setenv("DATACONTRACT_"+args[0]+"_"+name, value)
	}
}
