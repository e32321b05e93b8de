package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// This file has the checks that hold a workflow against the repository on GitHub.

func (d *doctor) checkPublished(ctx context.Context, t tick) {
	path, branch := t.workflow.path, d.repo.DefaultBranch
	published, ok := d.published[path]
	if !ok {
		d.fault(fmt.Sprintf("%s is not on the default branch, %s, which is where CI's end, comments and the schedule look for it.", path, branch),
			"Commit it, and push or merge it to "+branch+".")
		return
	}
	if lf := strings.NewReplacer("\r\n", "\n"); lf.Replace(published) != lf.Replace(t.workflow.text) {
		d.warn(fmt.Sprintf("%s differs on %s. This report is about your copy, and GitHub runs the other.", path, branch), "Push or merge your copy, or pull theirs.")
	}
	enable := "Run `gh workflow enable " + strings.TrimPrefix(path, workflowDir+"/") + "`."
	switch state, err := d.github.WorkflowState(ctx, path); {
	case pr.KindOf(err) == pr.NotFound:
		d.fault("GitHub does not list "+path+" as a workflow.", "Allow Actions in the repository's settings.")
	case err != nil:
		d.unread("Whether the workflow is enabled", err)
	case state == pr.WorkflowIdle:
		d.fault("GitHub disabled the workflow and its schedule after 60 days without activity.", enable)
	case state != pr.WorkflowActive:
		d.fault(fmt.Sprintf("The workflow is disabled, and its schedule with it (%s).", state), enable)
	}
}

func (d *doctor) checkBots(ctx context.Context, t tick) {
	bots := slices.DeleteFunc(t.inputs.bots(), func(b bot) bool { return len(b.logins) == 0 })
	if logins := t.inputs.list("reviewer-logins"); len(bots) == 0 && len(logins) > 0 {
		bots = []bot{{name: "The reviewer", command: t.inputs.text("review-command"), logins: logins}}
	}
	if len(bots) == 0 {
		return
	}
	seen, err := d.github.Attendance(ctx)
	if err != nil {
		d.unread("Who took part in recent pull requests", err)
		return
	}
	for _, b := range bots {
		if slices.ContainsFunc(seen.Accounts, func(a pr.Account) bool { return slices.ContainsFunc(b.logins, a.Matches) }) {
			continue
		}
		ask := "ask it for a review"
		if b.command != "" {
			ask = "comment `" + b.command + "`"
		}
		unseen := fmt.Sprintf("%s (%s) was never seen in this repository", b.name, strings.Join(b.logins, ", "))
		remedy := "Install its app for this repository, then " + ask + " on any pull request to see it answer. If it answers under another login, set `reviewer-logins`."
		if seen.Pulls == 0 {
			d.warn(unseen+", which has no pull request yet.", remedy)
		} else {
			d.fault(unseen+", going by its last "+words.Count(seen.Pulls, "pull request")+".", remedy)
		}
	}
}

func (d *doctor) checkPeople(ctx context.Context, t tick) {
	for _, login := range t.inputs.reviewersLike("@") {
		if strings.Contains(login, "/") {
			d.skip("The team "+login, "See that it has access to the repository.")
		} else if !pr.ParseAccount(login).App && d.lacksWrite(ctx, login) {
			d.warn(login+" has no write access. GitHub asks only collaborators for a review, and counts only writers' approvals.", "Check the login, and give it write access to "+d.repo.Name+".")
		}
	}
}

func (d *doctor) checkMergeMethod(t tick) {
	if !t.inputs.merges() || t.inputs.computed("merge-method") || d.repo.QueueInUse {
		return
	}
	var allowed []string
	for _, method := range d.repo.Methods {
		narrowed := d.repo.Rules.Methods != nil && !slices.Contains(d.repo.Rules.Methods, method)
		if !narrowed && (method != pr.MergeCommit || !d.repo.Rules.LinearHistory) {
			allowed = append(allowed, string(method))
		}
	}
	switch method := cmp.Or(t.inputs.word("merge-method"), string(pr.Squash)); {
	case len(allowed) == 0:
		d.fault("No merge method is allowed by both the repository's settings and the rules of "+d.repo.DefaultBranch+".", "Allow one in both.")
	case !slices.Contains(allowed, method):
		d.fault(fmt.Sprintf("The merge method %s is not allowed on %s, so the loop would use another.", method, d.repo.DefaultBranch),
			fmt.Sprintf("Set `merge-method` to %s, or allow %s in the repository's settings and rules.", strings.Join(allowed, " or "), method))
	}
}

func (d *doctor) checkRules(t tick) {
	required := d.repo.Rules.Checks
	if name := t.job.checkName(t.jobID); name != pr.StatusContext && slices.Contains(required, name) {
		d.fault(fmt.Sprintf("%s requires the check %s, which is this job. Most ticks do not report on a pull request.", d.repo.DefaultBranch, quoted(name)),
			"Require the commit status `"+pr.StatusContext+"` in its place.")
	}
	if d.repo.QueueInUse && slices.Contains(required, pr.StatusContext) && !t.workflow.On.has("merge_group") {
		d.fault("The event `merge_group` is missing, so the merge queue never gets the required status `"+pr.StatusContext+"`.", "Add `merge_group:` under `on`.")
	}
	if d.repo.Public && t.workflow.On.has("pull_request_target") {
		d.warn("In a public repository, GitHub blocks `pull_request_target` unless an Actions policy allows it.", "Use `pull_request`, with the relay for forks.")
	}
}

func (d *doctor) probeLease(ctx context.Context) {
	if err := d.github.ProbeLease(ctx, d.repo.Repository); err != nil {
		remedy := "Let refs under refs/reviewloop/ be created and deleted. Without the lease, only the workflow's `concurrency` keeps ticks apart."
		if pr.KindOf(err) == pr.Forbidden {
			remedy = "Run the probe with a token that has `contents: write`."
		}
		d.fault(fmt.Sprintf("The lease does not work: %v.", err), remedy)
	}
}
