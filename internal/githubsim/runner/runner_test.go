package runner_test

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reviewloop/internal/githubsim"
	"reviewloop/internal/githubsim/runner"
)

func TestOutputsAreReadAsTheRunnerReadsThem(t *testing.T) {
	for text, want := range map[string]map[string]string{
		"a=1<<2\n\nb<<END\nx=y\n\nEND\nc<<END\nEND\n": {"a": "1<<2", "b": "x=y\n", "c": ""},
		"a<<END\nx\n": nil,
		"stray\n":     nil,
	} {
		w := githubsim.New()
		step := runner.Step{Event: w.Event("schedule", "", 0), Inputs: map[string]string{"some-text": text}}
		got, err := runner.Run(w, step, func(env map[string]string) int {
			if err := os.WriteFile(env["GITHUB_OUTPUT"], []byte(env["INPUT_SOME-TEXT"]), 0o600); err != nil {
				t.Fatal(err)
			}
			return 3
		})
		if !cmp.Equal(got.Outputs, want) || (err != nil) != (want == nil) || got.Code != 3 {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}
