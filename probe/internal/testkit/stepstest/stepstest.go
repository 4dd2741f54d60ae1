// Package stepstest checks the steps of a connection's test.
package stepstest

import (
	"strings"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe"
)

// Check tests a connection. Each of want is an outcome and a step, and perhaps a part of its detail after a colon.
func Check(t *testing.T, timeout time.Duration, source model.Source, want ...string) {
	t.Helper()
	steps, err := probe.New(probe.Options{Timeout: timeout}).TestConnection(t.Context(), source, "")
	got, failures := map[string]string{}, 0
	for _, step := range steps {
		got[string(step.Outcome)+" "+step.Name] = step.Detail
		if failures > 0 && step.Outcome != probe.StepSkipped || strings.Contains(step.Detail, "hunter2") {
			t.Errorf("%s: %+v", source, step)
		}
		if step.Outcome == probe.StepFailed {
			failures++
		}
	}
	for _, each := range want {
		step, part, _ := strings.Cut(each, ": ")
		if detail, ok := got[step]; !ok || !strings.Contains(detail, part) || err != nil {
			t.Errorf("%s: want %q in %+v, %v", source, each, steps, err)
		}
	}
}
