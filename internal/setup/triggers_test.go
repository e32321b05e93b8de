package setup

import (
	"testing"

	"reviewloop/internal/githubsim"
)

const codex = "chatgpt-codex-connector[bot]"

type (
	world = githubsim.World
	pull  = githubsim.Pull
)

func TestOnlyWhatCanChangeADecisionStartsAJob(t *testing.T) {
	inline := githubsim.Inline{Path: "a.go", Line: 1, Body: "Rename it."}
	tests := []struct {
		name   string
		fork   bool
		happen func(*world, *pull)
		jobs   int
	}{
		{"CI starts", false, func(_ *world, p *pull) { p.Check("test", "in_progress") }, 0},
		{"CI passes", false, func(_ *world, p *pull) { p.Check("test", "success") }, 1},
		{"CI fails", false, func(_ *world, p *pull) { p.Check("test", "failure") }, 1},
		{"CI is cancelled", false, func(_ *world, p *pull) { p.Check("test", "cancelled") }, 0},
		{"CI passes on a fork", true, func(_ *world, p *pull) { p.Check("test", "success") }, 1},
		{"CI passes on a pushed branch", false, func(w *world, p *pull) {
			w.Report(p.Head(), githubsim.Check{Name: "test", State: "success", Event: "push"})
		}, 1},
		{"CI passes on the default branch", false, func(w *world, _ *pull) {
			w.Report("main", githubsim.Check{Name: "test", State: "success", Event: "push"})
		}, 0},
		{"a push", false, func(_ *world, p *pull) { p.Push(githubsim.Files{"b.go": "package a\n"}) }, 0},
		{"a draft becomes ready", false, func(_ *world, p *pull) { p.SetDraft("dev", true); p.SetDraft("dev", false) }, 1},
		{"a new base", false, func(w *world, p *pull) { w.SetRef("maya", "refs/heads/next", "main"); p.Retarget("dev", "next") }, 1},
		{"a command", false, func(_ *world, p *pull) { p.Comment("maya", "/reviewloop pause") }, 1},
		{"a comment on an issue", false, func(w *world, _ *pull) { w.Comment(w.OpenIssue("dev", "Bug", ""), "maya", "Yes.") }, 0},
		{"a person mends a typo", false, func(w *world, p *pull) { w.Edit(p.Comment("rita", "LGMT"), "rita", "LGTM") }, 1},
		{"our request", false, func(_ *world, p *pull) { p.Comment("robin", "@codex review") }, 0},
		{"our notice, with a user's token", false, func(_ *world, p *pull) { p.Comment("robin", "<!-- reviewloop:notice -->\nLook.") }, 0},
		{"another bot's comment", false, func(_ *world, p *pull) { p.Comment("coverage[bot]", "93%") }, 0},
		{"a placeholder becomes a verdict", false, func(w *world, p *pull) { w.Edit(p.Comment(codex, "**Running**"), codex, "**Completed**") }, 1},
		{"a bot's review", false, func(_ *world, p *pull) { p.Review(codex, "commented", "Codex Review", inline, inline) }, 1},
		{"a bare approval", false, func(_ *world, p *pull) { p.Review("rita", "approved", "") }, 1},
		{"a person's inline comment", false, func(_ *world, p *pull) { p.Review("rita", "commented", "", inline) }, 1},
		{"the author's inline comment", false, func(_ *world, p *pull) { p.Review("dev", "commented", "", inline) }, 0},
		{"a review on a fork, whose token cannot write", true, func(_ *world, p *pull) { p.Review("rita", "approved", "") }, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := jobsAfter(t, example(t, "reviewloop.yml"), test.fork, test.happen); got != test.jobs {
				t.Errorf("%d jobs, want %d", got, test.jobs)
			}
		})
	}
}

func TestCIOutsideActionsStartsAJobWhenItEnds(t *testing.T) {
	_, w := newCheckout(t, nil).init("--reviewer", "codex")
	got := jobsAfter(t, w.text, false, func(w *world, p *pull) {
		w.SetStatus(p.Head(), githubsim.Status{Context: "ci", State: "pending", By: "ci[bot]"})
		w.SetStatus(p.Head(), githubsim.Status{Context: "reviewloop", State: "success", By: "robin"})
		w.SetStatus(p.Head(), githubsim.Status{Context: "ci", State: "success", By: "ci[bot]"})
		w.Report(p.Head(), githubsim.Check{Name: "build", State: "success", App: "builder"})
	})
	if got != 2 {
		t.Errorf("%d jobs, want one for the status and one for the check", got)
	}
}

func jobsAfter(t *testing.T, text string, fork bool, happen func(*world, *pull)) (jobs int) {
	w := githubsim.New()
	p := w.Open(githubsim.PullOptions{Files: githubsim.Files{"a.go": "package a\n"}, Fork: fork})
	w.ClearLogs()
	happen(w, p)
	if len(w.Webhooks()) == 0 {
		t.Fatal("no event fired")
	}
	for _, hook := range w.Webhooks() {
		if Starts(t, text, hook) {
			jobs++
		}
	}
	return jobs
}
