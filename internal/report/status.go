package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// MaxStatus is the most bytes of the status comment that people see. The rest is left for the state.
const MaxStatus = 16_000

var titles = map[loop.Outcome]string{
	loop.Skipped: "Nothing to do", loop.Swept: "Swept", loop.Busy: "Another tick is at work", loop.Unavailable: "GitHub is unavailable",
	loop.WaitingCI: "Waiting for CI", loop.WaitingReview: "Waiting for a review", loop.WaitingFix: "Waiting for a fix",
	loop.Merging: "Merging", loop.Paused: "Paused",
	loop.GuardBlocked: "An earlier request is still open", loop.GuardUncertain: "An earlier request may still be open",
	loop.ReviewerUnavailable: "The reviewer is unavailable",
	loop.Approved:            "Approved", loop.Quiet: "The reviewer has nothing more", loop.Merged: "Merged",
	loop.CITimeout: "CI did not finish", loop.CIUnresolved: "CI is still red", loop.CINeedsApproval: "CI waits for a maintainer",
	loop.ReviewTimeout: "No verdict came", loop.ReviewerNotFound: "The reviewer never appeared", loop.StateError: "The state cannot be trusted",
	loop.ConflictUnresolved: "There is a conflict", loop.ChangesUnresolved: "Findings are unresolved", loop.BudgetExhausted: "The budget is spent",
	loop.PushFailed: "The push was refused", loop.DeliveryUnknown: "Something may have been lost", loop.AwaitingDecision: "A decision is needed",
	loop.MergeRejected: "The merge was refused", loop.TooLarge: "Too large to judge", loop.NeedsSetup: "The set-up needs mending",
}

func icon(d *loop.Decision) string {
	switch {
	case d.NeedsPerson:
		return "🛑"
	case d.Outcome.Done():
		return "✅"
	case d.Outcome == loop.Paused || d.Outcome == loop.Skipped:
		return "⏸️"
	}
	return "⏳"
}

func headline(d *loop.Decision) string {
	return fmt.Sprintf("%s %s · `%s`", icon(d), titles[d.Outcome], d.Outcome)
}

// nextAction is the decision's sentence, and until when it holds.
func nextAction(d *loop.Decision) string {
	if d.Until.IsZero() || strings.Contains(d.Next, loop.Clock(d.Until)) {
		return d.Next
	}
	return d.Next + " This wait ends at " + loop.Clock(d.Until) + "."
}

// CommitStatus describes our commit status. It is written only when its state changes, so it says no more than the state does.
func CommitStatus(state pr.StatusState) string {
	switch state {
	case pr.StatusSuccess:
		return "The review loop has nothing against this commit."
	case pr.StatusFailure:
		return "A person is needed; the status comment says why."
	}
	return "The review loop is under way; the status comment says where."
}

// Status gives the visible text of the status comment. It changes only when the loop does: it holds no relative time.
func (r *Renderer) Status(pull *pr.PullRequest, d *loop.Decision) string {
	for rows := 20; ; rows /= 2 {
		var p page
		p.add("### %s", headline(d))
		p.add("%s", nextAction(d))
		if d.Outcome.Done() {
			r.receipt(&p, pull, d, rows)
		} else if d.Outcome != loop.Skipped {
			r.overview(&p, pull, d)
			findings(&p, d.Findings, rows)
		}
		if pull.State == pr.Open {
			p.fold("What a maintainer can do", func(p *page) { p.add("%s Do not edit this comment: that stops the loop.", loop.Usage) })
		}
		if text := r.inert(p.String()); len(text) <= MaxStatus || rows == 0 {
			return words.Clip(text, MaxStatus)
		}
	}
}

// overview is one line for the head, one for CI and one for each reviewer.
func (r *Renderer) overview(p *page, pull *pr.PullRequest, d *loop.Decision) {
	lines := []string{
		fmt.Sprintf("**Head** `%s`, after %d of %s", pull.Head.Short(), d.Round, words.Count(r.policy.MaxRounds, "fix round")),
		"**CI** " + ciState(&d.CI),
	}
	for _, s := range d.Reviewers {
		line := fmt.Sprintf("**Review** %s: %s", code(s.Name), link(string(s.Stance), s.Evidence.URL))
		if s.Envelope != nil {
			line += fmt.Sprintf(", %s of %d", link(fmt.Sprintf("pass %d", s.Passes), s.Envelope.TriggerID), r.policy.MaxPasses)
		}
		lines = append(lines, line)
	}
	p.list(lines)
}

// ciState says only what changes rarely, so that each finished check does not cost an edit.
func ciState(ci *loop.CI) string {
	has := func(states ...pr.CheckState) bool {
		return slices.ContainsFunc(ci.Checks, func(c pr.Check) bool { return slices.Contains(states, c.State) })
	}
	switch {
	case len(ci.Checks) == 0:
		return "no check"
	case has(pr.Failed):
		return "red"
	case has(pr.ActionRequired):
		return "waits for a maintainer"
	case has(pr.Running, loop.Missing):
		return "running"
	}
	return "green"
}

func findings(p *page, all []loop.Finding, limit int) {
	var rows [][]string
	for _, f := range all {
		state := cmp.Or(string(f.Action), "open")
		if f.Dismissed {
			state = "dismissed"
		}
		place, title := code(f.Path), code(f.Title)
		if f.Line > 0 {
			place = code(fmt.Sprintf("%s:%d", f.Path, f.Line))
		}
		if f.Private {
			place, title = "", "in the reviewer's packet"
		}
		rows = append(rows, []string{link("`"+f.ID+"`", f.URL), string(f.Severity) + ", " + state, code(f.Reviewer), place, title})
	}
	p.table([]string{"Finding", "State", "From", "Where", "What"}, rows, limit)
}

// receipt says on what the approval or the merge rests.
func (r *Renderer) receipt(p *page, pull *pr.PullRequest, d *loop.Decision, limit int) {
	state := d.State
	if state == nil {
		return
	}
	var approvals, checks []string
	for _, a := range state.Head.Approvals {
		approvals = append(approvals, link(code(a.Name), a.URL))
	}
	if forced := state.Head.Forced; forced != nil {
		approvals = append(approvals, link("the merge command of "+code(forced.Name), forced.URL))
	}
	for _, c := range d.CI.Checks[:min(len(d.CI.Checks), limit)] {
		checks = append(checks, code(c.Name))
	}
	if more := len(d.CI.Checks) - len(checks); more > 0 {
		checks = append(checks, fmt.Sprintf("%d more", more))
	}
	lines := []string{
		fmt.Sprintf("**Head** `%s`", pull.Head),
		"**Approved by** " + cmp.Or(strings.Join(approvals, ", "), "nobody, as far as the loop saw"),
		strings.TrimSuffix("**CI** "+ciState(&d.CI)+": "+strings.Join(checks, ", "), ": "),
		fmt.Sprintf("**Fix rounds** %d of %d", d.Round, r.policy.MaxRounds),
	}
	if state.FollowUp != nil {
		lines = append(lines, "**Follow-up** "+link(escape(state.FollowUp.Name), state.FollowUp.URL))
	}
	if m := pull.Merge; m != nil {
		lines = append(lines, fmt.Sprintf("**Merged** as `%s` by %s at %s", m.Commit, code(m.By.String()), loop.Clock(m.At)))
	}
	p.list(lines)
	var rows [][]string
	for _, e := range state.Receipt {
		rows = append(rows, []string{escape(e.Verb), link(code(e.Subject.Name), e.Subject.URL), code(e.By), code(e.Reason)})
	}
	p.table([]string{"Set aside", "What", "By", "Why"}, rows, 3*limit)
}
