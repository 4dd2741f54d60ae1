package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/ui/cli"
)

func twoFiles(t *testing.T) (dir string) {
	dir = t.TempDir()
	for name, text := range map[string]string{"old.csv": "id,fee\n1,1\n", "new.csv": "id,fee\n1,2\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDiffExitsByWhatWasAskedAndItsSavedFileCanBeEdited(t *testing.T) {
	dir := twoFiles(t)
	term := openTerminal(t, dir, nil, "diff", "old.csv", "new.csv", "--save-config", "driftline.yaml")
	term.see("FAIL").press("I").see("PASS").press("W").see("> driftline.yaml").press("\r").see("enter writes it")
	term.press("\r").see("Saved as").press("q").exits(1)
	term.see("FAILED", "In the explorer you ignored fee", "those of the command line", "--save-config left it as it is")

	// This editor takes a line from the real terminal.
	const editor = `VISUAL=edit() { echo editing; read -r rule; sed -i.bak "s/ignore: true/$rule/" "$2"; }; edit`
	term = openTerminal(t, dir, []string{editor}, "--rows").see("PASS", "exit 0")
	term.press("E").see("editing").press("ignore: false\r").see("FAIL", "exit 3").press("q").exits(0)
}

func TestReadOnlyIsAFlagOfEachCommandThatExplores(t *testing.T) {
	for _, args := range [][]string{{}, {"demo"}, {"diff"}, {"dbt"}, {"dbt", "diff"}} {
		var help strings.Builder
		cli.Run(t.Context(), append(args, "--help"), nil, &help, &help)
		if !strings.Contains(help.String(), "--read-only") {
			t.Errorf("driftline %s lacks it", strings.Join(args, " "))
		}
	}
	term := openTerminal(t, twoFiles(t), nil, "diff", "old.csv", "new.csv", "--read-only")
	term.see("FAIL").press("W").see("--read-only is set").press("q").exits(1)
}
