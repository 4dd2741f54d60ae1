package cli_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftline/ui/cli"
)

// An oracleRun is one command line, and what each program printed for it.
type oracleRun struct {
	config       string
	ours, theirs string
}

// runBoth runs one command of both programs on random configurations.
func runBoth(t *testing.T, count uint64, args ...string) []oracleRun {
	python := filepath.Join(filepath.Dir(need(t, "DRIFTLINE_TEST_VERIDELTA")), "python")
	var runs []oracleRun
	var lines [][]string
	for _, config := range writeRandomPairs(t, count) {
		line := append(slices.Clone(args), "--json", "-q", "-c", config)
		var stdout strings.Builder
		cli.Run(t.Context(), line, nil, &stdout, io.Discard)
		runs = append(runs, oracleRun{config: config, ours: stdout.String()})
		lines = append(lines, line)
	}
	input, _ := json.Marshal(lines)
	peer := exec.CommandContext(t.Context(), python, filepath.Join("testdata", "oracle", "veridelta_batch.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(input), t.Output()
	output, err := peer.Output()
	var printed []string
	if err := cmp.Or(err, json.Unmarshal(output, &printed)); err != nil {
		t.Fatal(err)
	}
	for i := range runs {
		runs[i].theirs = printed[i]
	}
	return runs
}

func (r oracleRun) fail(t *testing.T, what string) {
	t.Helper()
	config, _ := os.ReadFile(r.config)
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	t.Errorf("%s: %s\n%sdriftline: %s\nVeridelta: %s",
		filepath.Base(r.config), what, config, oneLine(r.ours), oneLine(r.theirs))
}

// failed reports whether Veridelta gave an error, and checks that driftline gave one of the same type.
func (r oracleRun) failed(t *testing.T) bool {
	t.Helper()
	var ours, theirs struct{ Error struct{ Type string } }
	_, _ = json.Unmarshal([]byte(r.ours), &ours), json.Unmarshal([]byte(r.theirs), &theirs) // a list has no error
	// Any other type is a library's, leaked by a crash.
	isNamed := slices.Contains([]string{"", "ConfigError", "DataIntegrityError", "ConnectorError"}, theirs.Error.Type)
	if isNamed && ours.Error.Type != theirs.Error.Type || !isNamed && ours.Error.Type == "" {
		r.fail(t, "the errors differ")
	}
	return ours.Error.Type != "" || theirs.Error.Type != ""
}

func decodeBoth[T any](t *testing.T, r oracleRun) (ours, theirs T) {
	t.Helper()
	if err := cmp.Or(json.Unmarshal([]byte(r.ours), &ours), json.Unmarshal([]byte(r.theirs), &theirs)); err != nil {
		r.fail(t, err.Error())
	}
	return ours, theirs
}

func TestRunAgreesWithVeridelta(t *testing.T) {
	runs, verdicts := runBoth(t, 40, "run"), 0
	for _, r := range runs {
		if r.failed(t) {
			continue
		}
		verdicts++
		ours, theirs := decodeBoth[map[string]any](t, r)
		for key, value := range theirs {
			if !reflect.DeepEqual(ours[key], value) {
				r.fail(t, key+" differs")
				break
			}
		}
	}
	t.Logf("%d of %d configurations gave a verdict, and the rest an error", verdicts, len(runs))
	if verdicts < len(runs)/3 {
		t.Error("too few verdicts to prove anything")
	}
}

func TestCrosswalkAgreesWithVeridelta(t *testing.T) {
	proposals := 0
	for _, r := range runBoth(t, 20, "crosswalk", "--min-support=2", "--min-confidence=0.6") {
		if strings.HasPrefix(r.ours, "{") || strings.HasPrefix(r.theirs, "{") {
			continue // errors are those of run
		}
		ours, theirs := decodeBoth[[]any](t, r)
		proposals += len(theirs)
		if !reflect.DeepEqual(ours, theirs) {
			r.fail(t, "the proposals differ")
		}
	}
	t.Logf("%d proposals", proposals)
	if proposals == 0 {
		t.Error("too few proposals to prove anything")
	}
}

// Each of Veridelta's suggestions is made alike, unless driftline has a better one.
func TestSuggestKeepsUpWithVeridelta(t *testing.T) {
	same, better := 0, 0
	for _, r := range runBoth(t, 20, "suggest") {
		if strings.HasPrefix(r.ours, "{") || strings.HasPrefix(r.theirs, "{") {
			continue
		}
		ours, theirs := decodeBoth[[]map[string]any](t, r)
		for _, want := range theirs {
			i := slices.IndexFunc(ours, func(got map[string]any) bool { return got["column"] == want["column"] })
			switch {
			case i >= 0 && isBetterSuggestion(ours[i], want):
				better++
			case i >= 0 && sameSuggestion(ours[i], want):
				same++
			default:
				r.fail(t, "the suggestions differ")
			}
		}
	}
	t.Logf("%d suggestions were the same, and %d of driftline's were better", same, better)
	if same == 0 {
		t.Error("too few suggestions to prove anything")
	}
}

// isBetterSuggestion reports whether ours explains more, or as much with fewer settings.
func isBetterSuggestion(ours, theirs map[string]any) bool {
	more := ours["explained"].(float64) - theirs["explained"].(float64)
	return more > 0 || more == 0 && len(ours["settings"].(map[string]any)) < len(theirs["settings"].(map[string]any))
}

// sameSuggestion allows for Veridelta's subtracting decimals as floats.
func sameSuggestion(ours, theirs map[string]any) bool {
	gap, _ := ours["largest_gap"].(float64)
	if theirGap, _ := theirs["largest_gap"].(float64); math.Abs(gap-theirGap) <= 1e-9*gap {
		ours["largest_gap"] = theirs["largest_gap"]
	}
	return reflect.DeepEqual(ours, theirs)
}
