// Package runner runs a step against a simulated GitHub as the Actions runner would.
package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reviewloop/internal/githubsim"
)

// Step is one step of a job in the workflow reviewloop.
type Step struct {
	Event  githubsim.Webhook
	Inputs map[string]string
	// Env is added to the runner's own variables, and wins over them.
	Env map[string]string
}

// Result is what a step left behind.
type Result struct {
	Code    int
	Outputs map[string]string
	Summary string
}

// Run calls program with the step's environment. The error is for a step that the runner could not start or read.
func Run(w *githubsim.World, step Step, program func(env map[string]string) int) (Result, error) {
	dir, err := os.MkdirTemp("", "githubsim-step-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(dir)

	env := startRun(w, step.Event)
	env["CI"], env["GITHUB_ACTIONS"], env["GITHUB_JOB"], env["GITHUB_EVENT_NAME"] = "true", "true", "tick", step.Event.Name
	env["GITHUB_WORKSPACE"], env["RUNNER_TEMP"] = dir, dir
	for name, content := range map[string][]byte{"GITHUB_EVENT_PATH": step.Event.Payload(), "GITHUB_OUTPUT": nil, "GITHUB_STEP_SUMMARY": nil} {
		env[name] = filepath.Join(dir, name)
		if err := os.WriteFile(env[name], content, 0o600); err != nil {
			return Result{}, err
		}
	}
	for name, value := range step.Inputs {
		env["INPUT_"+strings.ToUpper(name)] = value
	}
	maps.Copy(env, step.Env)

	code := program(env)
	summary, errSummary := os.ReadFile(env["GITHUB_STEP_SUMMARY"])
	text, errText := os.ReadFile(env["GITHUB_OUTPUT"])
	outputs, errOutputs := parseOutputs(string(text))
	return Result{code, outputs, string(summary)}, errors.Join(errSummary, errText, errOutputs)
}

// startRun begins the workflow run. A pull request's own events run its copy of the workflow, and the others the default branch's.
func startRun(w *githubsim.World, event githubsim.Webhook) map[string]string {
	revision, ref := githubsim.DefaultBranch, "refs/heads/"+githubsim.DefaultBranch
	if strings.HasPrefix(event.Name, "pull_request") && event.Name != "pull_request_target" {
		revision, ref = fmt.Sprintf("refs/pull/%d/head", event.Pull), fmt.Sprintf("refs/pull/%d/merge", event.Pull)
	}
	env := w.Env()
	maps.Copy(env, w.StartRun(revision, "reviewloop", event.Name))
	file, _, _ := strings.Cut(env["GITHUB_WORKFLOW_REF"], "@")
	env["GITHUB_REF"], env["GITHUB_WORKFLOW_REF"], env["GITHUB_SHA"] = ref, file+"@"+ref, w.SHA(revision)
	return env
}

// parseOutputs reads "name=value" lines and "name<<DELIMITER" blocks.
func parseOutputs(text string) (map[string]string, error) {
	outputs := map[string]string{}
	for lines := strings.Split(text, "\n"); len(lines) > 0; lines = lines[1:] {
		name, value, plain := strings.Cut(lines[0], "=")
		if before, delimiter, block := strings.Cut(lines[0], "<<"); block && len(before) < len(name) {
			end := slices.Index(lines, delimiter)
			if end < 1 {
				return nil, fmt.Errorf("the output %s has no end", before)
			}
			outputs[before], lines = strings.Join(lines[1:end], "\n"), lines[end:]
		} else if plain {
			outputs[name] = value
		} else if name != "" {
			return nil, fmt.Errorf("%q is not an output", name)
		}
	}
	return outputs, nil
}
