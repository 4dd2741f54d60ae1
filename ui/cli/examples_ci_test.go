package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// TestCIExamplesFailTheJobAndKeepTheReports runs the examples' own commands on the demo.
func TestCIExamplesFailTheJobAndKeepTheReports(t *testing.T) {
	var example struct {
		Jobs struct {
			Check struct{ Steps []struct{ Run string } }
		} // GitHub's
		Driftline struct{ Script []string } // GitLab's
	}
	for _, name := range []string{"github-actions.yml", "gitlab-ci.yml"} {
		text, err := os.ReadFile(filepath.Join(checkout, "examples", name))
		if err == nil {
			err = yaml.Unmarshal(text, &example)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var github []string
	for _, step := range example.Jobs.Check.Steps {
		github = append(github, step.Run)
	}
	github = github[:1+slices.IndexFunc(github, func(run string) bool {
		return strings.Contains(run, "driftline check")
	})]

	for want, commands := range map[string][]string{"::error file=": github, "<failure ": example.Driftline.Script} {
		dir := t.TempDir()
		// small enough to pack at once
		writeProjectFile(t, filepath.Join(dir, "driftline"), "#!/bin/sh\nexec '"+builtBinary(t)+"' \"$@\"\n")
		job := exec.CommandContext(t.Context(), "bash", "-c", `chmod +x driftline && tar -czf release.tar.gz driftline
			./driftline demo --dir shop >/dev/null; cd shop
			(set -e; `+strings.TrimSpace(strings.Join(commands, "\n"))+`)
			echo "job exits $?"; cat reports/*.xml reports/summary.md; ../driftline check reports/report.json; ls reports`)
		job.Dir = dir
		job.Env = append(os.Environ(), "DRIFTLINE_URL=file://"+dir+"/release.tar.gz",
			"RUNNER_TEMP="+dir, "GITHUB_PATH="+dir+"/path", "PATH="+dir+"/bin:"+os.Getenv("PATH"))
		output, _ := job.CombinedOutput()
		for _, text := range []string{want, "job exits 3", "### driftline: FAILED", "FAIL (exit 3)", "report.html"} {
			if !strings.Contains(string(output), text) {
				t.Errorf("no %q in\n%s", text, output)
			}
		}
	}
}
