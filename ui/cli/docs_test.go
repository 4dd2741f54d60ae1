package cli_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"driftline/ui/cli"
)

var updateDocs = flag.Bool("update-docs", false, "rewrite docs/commands.md")

var readme = filepath.Join(checkout, "README.md")

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, readme) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// TestDocsSessions runs each page's console blocks in order, in one empty folder.
// A block marked "title=NAME" is first saved as that file. In what a command
// prints, "..." stands for anything, and "[exit N]" follows unless N is 0.
func TestDocsSessions(t *testing.T) {
	fenced := regexp.MustCompile("(?ms)^```(console|\\w+ title=\\S+)\n(.*?)^```$")
	for path, text := range manualPages(t) {
		blocks := fenced.FindAllStringSubmatch(text, -1)
		if len(blocks) == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath("sqlite3"); err != nil && os.Getenv("CI") == "" &&
				strings.Contains(text, "$ sqlite3") {
				t.Skip("this page needs the sqlite3 program")
			}
			session := docsSession{T: t, dir: t.TempDir(), state: t.TempDir()}
			for _, block := range blocks {
				if _, name, isFile := strings.Cut(block[1], "title="); isFile {
					session.save(name, block[2])
					continue
				}
				for _, step := range strings.Split("\n"+block[2], "\n$ ")[1:] {
					command, shown, _ := strings.Cut(step, "\n")
					session.run(command, shown)
				}
			}
		})
	}
}

type docsSession struct {
	*testing.T
	dir, state string
}

func (s *docsSession) save(name, content string) {
	path := filepath.Join(s.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		s.Fatal(err)
	}
}

func (s *docsSession) run(command, shown string) {
	if folder, ok := strings.CutPrefix(command, "cd "); ok {
		s.dir = filepath.Join(s.dir, folder)
		return
	}
	cmd := exec.CommandContext(s.Context(), "bash", "-c", command)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "XDG_STATE_HOME="+s.state)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		printed = fmt.Appendf(bytes.TrimRight(printed, "\n"), "\n[exit %d]", cmd.ProcessState.ExitCode())
	}
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), `\.\.\.`, ".*")
	if !regexp.MustCompile(`(?s)\A` + pattern + `\z`).Match(bytes.TrimSpace(printed)) {
		s.Fatalf("$ %s\nprints:\n%s\nThe page shows:\n%s", command, printed, shown)
	}
}

func TestDocsLinks(t *testing.T) {
	pages := manualPages(t)
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	notInAnchor := regexp.MustCompile(`(?m)^#+ |[^\w \n-]`)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			lines := strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString("\n"+pages[target], "")), " ", "-")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains(lines, "\n"+match[2]+"\n") {
				t.Errorf("%s links to %s, which is not there", path, strings.Trim(match[0], "]()"))
			}
		}
		if name := filepath.Base(path); path != readme && !strings.Contains(pages[readme], "docs/"+name) {
			t.Errorf("the README does not list %s", path)
		}
	}
}

func TestDocsCommandReference(t *testing.T) {
	output := func(args ...string) string {
		var out bytes.Buffer
		cli.Run(t.Context(), args, nil, &out, new(bytes.Buffer))
		return out.String()
	}
	reference := "# Commands and flags\n\nThis page is each command's `--help`. " +
		"`go test ./ui/cli -run Docs -update-docs` rewrites it.\n"
	var describe func(command ...string)
	describe = func(command ...string) {
		help := output(append(command, "--help")...)
		reference += fmt.Sprintf("\n## %s\n\n```text\n%s```\n",
			strings.Join(append([]string{"driftline"}, command...), " "), help)
		if !strings.Contains(help, "[command]") {
			return
		}
		for line := range strings.Lines(output(append(append([]string{"__complete"}, command...), "")...)) {
			if name, _, ok := strings.Cut(line, "\t"); ok && name != "help" && name != "completion" &&
				name != "catalog" {
				describe(append(command[:len(command):len(command)], name)...)
			}
		}
	}
	describe()
	path := filepath.Join(checkout, "docs", "commands.md")
	if *updateDocs {
		if err := os.WriteFile(path, []byte(reference), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); string(stored) != reference {
		t.Errorf("%s is out of date; run: go test ./ui/cli -run Docs -update-docs", path)
	}
}

// The guides for contributors name many files, which a move would leave stale.
func TestDocsNameFilesThatExist(t *testing.T) {
	named := regexp.MustCompile("`((?:catalog|model|probe|ui|testdata|\\.ci)/[\\w./-]+|\\w+_test\\.go)`")
	pages := manualPages(t)
	for _, page := range []string{"architecture.md", "contributing.md"} {
		for _, match := range named.FindAllStringSubmatch(pages[filepath.Join(checkout, "docs", page)], -1) {
			if _, err := os.Stat(filepath.Join(checkout, match[1])); err != nil {
				t.Errorf("%s names %s: %v", page, match[1], err)
			}
		}
	}
}
