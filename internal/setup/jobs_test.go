package setup_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reviewloop/internal/cli"
	"reviewloop/internal/githubsim"
	"reviewloop/internal/setup"
)

const (
	mostJobs = 8
	reviewer = "chatgpt-codex-connector[bot]"
	sticky   = "<!-- codex-pull-request-review-summary -->\n## Codex Review Summary\n\nCode review: **%s**"
	finding  = "![P1 Badge](https://img.shields.io/badge/P1-orange) The word is misspelt.\n\n```suggestion\n%s\n```"
)

// runner stands for Actions: each event that the workflow takes starts a job, which runs the real tick.
type runner struct {
	t        *testing.T
	world    *githubsim.World
	workflow string
	inputs   []string
	seen     int
	jobs     []string
}

// drain takes the events so far, and then those that the ticks' own writes fire.
func (r *runner) drain() {
	for ; r.seen < len(r.world.Webhooks()) && len(r.jobs) < 100; r.seen++ {
		if hook := r.world.Webhooks()[r.seen]; setup.Starts(r.t, r.workflow, hook) {
			r.jobs = append(r.jobs, fmt.Sprintf("%s %s by %s", hook.Name, hook.Action, hook.Sender))
			r.tick(hook)
		}
	}
}

func (r *runner) tick(hook githubsim.Webhook) {
	event := filepath.Join(r.t.TempDir(), "event.json")
	if err := os.WriteFile(event, hook.Payload(), 0o600); err != nil {
		r.t.Fatal(err)
	}
	environ := append([]string{
		"PATH=" + os.Getenv("PATH"), "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME=" + hook.Name, "GITHUB_EVENT_PATH=" + event,
		"INPUT_GITHUB-TOKEN=" + r.world.Token(githubsim.Actions), "INPUT_ACTOR-TOKEN=" + r.world.Token("robin"), "INPUT_REVIEWER=codex",
	}, r.inputs...)
	for name, value := range r.world.Env() {
		environ = append(environ, name+"="+value)
	}
	var log bytes.Buffer
	if code := cli.Main(r.t.Context(), nil, cli.Env{Environ: environ, Stdout: &log, Stderr: &log}); code != 0 {
		r.t.Fatalf("the tick exits %d:\n%s", code, &log)
	}
}

func (r *runner) passCI(p *githubsim.Pull) {
	p.Check("test", "in_progress")
	r.drain()
	r.world.Advance(3 * time.Minute)
	p.Check("test", "success")
	r.drain()
}

// oneFixRound takes a pull request through findings, a fix, a second review and its merge.
func (r *runner) oneFixRound(author string) {
	p := r.world.Open(githubsim.PullOptions{Author: author, Files: githubsim.Files{"words.txt": "onne\n\ntwoo\n\nthre\n"}})
	first := p.Head()
	r.passCI(p)

	summary := p.Comment(reviewer, fmt.Sprintf(sticky, "Running"))
	r.drain()
	r.world.Advance(5 * time.Minute)
	var findings []githubsim.Inline
	for i, word := range []string{"one", "two", "three"} {
		findings = append(findings, githubsim.Inline{Path: "words.txt", Line: 2*i + 1, Body: fmt.Sprintf(finding, word)})
	}
	p.Review(reviewer, "commented", "### 💡 Codex Review\n\n**Reviewed commit:** `"+first[:10]+"`", findings...)
	r.world.Edit(summary, reviewer, fmt.Sprintf(sticky, "Completed"))
	r.drain()
	if text, _ := r.world.File(p.Head(), "words.txt"); text != "one\n\ntwo\n\nthree\n" {
		r.t.Fatalf("no fix was pushed after %q: %v", r.jobs, p.Comments())
	}
	r.passCI(p)

	r.world.Edit(summary, reviewer, fmt.Sprintf(sticky, "Running"))
	r.drain()
	r.world.Advance(5 * time.Minute)
	p.Comment(reviewer, "Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** `"+p.Head()[:10]+"`")
	r.world.Edit(summary, reviewer, fmt.Sprintf(sticky, "Completed"))
	r.drain()
	if statuses := r.world.Statuses(p.Head()); len(statuses) == 0 || statuses[len(statuses)-1].State != "success" {
		r.t.Fatalf("not approved after %q: %v", r.jobs, p.Comments())
	}
	if len(r.inputs) == 0 {
		if err := p.Merge("maya", "squash"); err != nil {
			r.t.Fatal(err)
		}
	}
	r.world.Report(githubsim.DefaultBranch, githubsim.Check{Name: "test", State: "success", Event: "push"})
	r.drain()
	if p.Info().State != "MERGED" {
		r.t.Fatalf("not merged after %q: %v", r.jobs, p.Comments())
	}
}

func TestOneFixRoundStartsFewJobs(t *testing.T) {
	workflow, err := os.ReadFile("../../examples/reviewloop.yml")
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		name, author string
		inputs       []string
	}{
		{"merged by a person", "dev", nil},
		{"merged by the loop", "dev", []string{"INPUT_AUTO-MERGE=true"}},
		{"opened by the actor", "robin", []string{"INPUT_AUTO-MERGE=true"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			world, err := githubsim.Start()
			if err != nil {
				t.Fatal(err)
			}
			defer world.Close()
			r := &runner{t: t, world: world, workflow: string(workflow), inputs: test.inputs}
			r.oneFixRound(test.author)
			t.Logf("%d events start %d jobs:\n%s", r.seen, len(r.jobs), strings.Join(r.jobs, "\n"))
			if len(r.jobs) > mostJobs {
				t.Errorf("that is more than %d", mostJobs)
			}
		})
	}
}
