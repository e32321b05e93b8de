package loop_test

import (
	"strings"
	"testing"
	"time"

	"reviewloop/internal/loop"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
)

const (
	objection = "Still broken: the map is nil on the error path. Please fix it."
	mended    = "ONE\ntwo\nthree"
)

var (
	push     = (*fixture).push
	approves = reviews(rita, pr.Approved)
	ripe     = wait(5 * time.Minute)
)

func resolvedBy(who pr.Account) func(*fixture) {
	return func(f *fixture) { f.pull.Threads[0].Resolved, f.pull.Threads[0].ResolvedBy = who.Login != "", who }
}

func dismisses(f *fixture) {
	f.comment(maya, "/reviewloop dismiss "+f.tick().OpenFindings()[0].ID+" It cannot be nil here.")
}

func deletes(words string) func(*fixture) {
	return func(f *fixture) {
		for i, c := range f.pull.Comments {
			if strings.Contains(c.Body, words) {
				f.pull.Comments = append(f.pull.Comments[:i], f.pull.Comments[i+1:]...)
				return
			}
		}
		panic("no comment holds " + words)
	}
}

func backToTheFirstHead(f *fixture) { f.forcePush(sha(1)) }

// Each case ends with another writer's approval, so its outcome says whether maya's finding is closed.
func TestWhatClosesAFindingInAThread(t *testing.T) {
	then := func(change ...func(*fixture)) func(*fixture) { return steps(steps(change...), tick, approves) }
	fixed := steps(changes(mended), weReply(review.Fixed))
	unresolved := resolvedBy(pr.Account{})
	check(t, steps(tick, reviews(maya, pr.Commented, blocker), tick), []rule{
		{"nothing", then(), loop.WaitingFix, 0},
		{"a change to its line", then(changes(mended)), loop.Approved, 0},
		{"not a change to another line", then(changes("one\ntwo\nTHREE")), loop.WaitingFix, 0},
		{"not a change that was reverted", then(changes(mended), tick, changes(original)), loop.WaitingFix, 0},
		{"not a revert that GitHub still shows as outdated", then(changes(mended), changes(original), func(f *fixture) { f.pull.Threads[0].Outdated = true }), loop.WaitingFix, 0},
		{"not a change that is objected to", then(changes(mended), tick, replies(maya, objection)), loop.WaitingFix, 0},
		{"a second change after the objection", then(changes(mended), tick, replies(maya, objection), changes("ONE!\ntwo\nthree")), loop.Approved, 0},
		{"our fix", then(fixed), loop.Approved, 0},
		{"not our fix once it is reverted", then(fixed, tick, changes(original)), loop.WaitingFix, 0},
		{"not our fix once its thread is unresolved", then(fixed, resolvedBy(pr.Actions), tick, unresolved), loop.WaitingFix, 0},
		{"a writer's resolving", then(resolvedBy(dev)), loop.Approved, 0},
		{"not that of someone who cannot write", then(resolvedBy(stranger)), loop.WaitingFix, 0},
		{"not our own", then(resolvedBy(pr.Actions)), loop.WaitingFix, 0},
		{"not a resolving before the objection", then(resolvedBy(dev), tick, replies(maya, objection)), loop.WaitingFix, 0},
		{"nor one that only thanks for it", then(resolvedBy(dev), replies(maya, objection), replies(dev, "Thanks!")), loop.WaitingFix, 0},
		{"one whose resolver has answered it", then(resolvedBy(dev), replies(maya, objection), replies(dev, "The caller makes the map.")), loop.Approved, 0},
		{"one after a tick saw the objection", then(replies(maya, objection), tick, resolvedBy(dev)), loop.Approved, 0},
		{"its author's withdrawal", then(replies(maya, "Never mind, I misread the code.")), loop.Approved, 0},
		{"not one that is not their last word", then(replies(maya, "Never mind, I misread the code."), replies(maya, "Hmm, wait. Scratch that.")), loop.WaitingFix, 0},
		{"not another's", then(replies(robin, "Never mind, I misread the code.")), loop.WaitingFix, 0},
		{"its author's LGTM", then(says(maya, "LGTM")), loop.Approved, 0},
		{"not one that was taken back", then(says(maya, "LGTM"), says(maya, "Hmm, wait. Scratch that.")), loop.WaitingFix, 0},
		{"not one that was deleted", then(says(maya, "LGTM"), tick, deletes("LGTM")), loop.WaitingFix, 0},
		{"not one of a fix that was force-pushed away", then(changes(mended), tick, says(maya, "LGTM"), backToTheFirstHead), loop.WaitingFix, 0},
		{"one of a commit that was squashed", then(says(maya, "LGTM"), push, (*fixture).squash), loop.Approved, 0},
		{"not the author's answer", then(replies(dev, "The caller makes the map.")), loop.WaitingReview, 0},
		{"a dismissal", then(dismisses), loop.Approved, 0},
		{"not one that was deleted", then(dismisses, tick, deletes("dismiss")), loop.WaitingFix, 0},
		{"not one of what the comment said before an edit", then(dismisses, edits(maya, blocker, "Please close the file in `load()`.")), loop.WaitingFix, 0},
		{"one before a typo was mended", then(dismisses, edits(maya, blocker, strings.Replace(blocker, "map", "maps", 1))), loop.Approved, 0},
		{"not someone else's edit", then(edits(dev, blocker, "Nice.")), loop.WaitingFix, 0},
		{"not one after which its own text is lost", then(edits(dev, blocker, "Nice."), func(f *fixture) { clear(f.revisions) }), loop.WaitingFix, 0},
	})
}

func TestWhatClosesAFindingWithoutAThread(t *testing.T) {
	then := func(change ...func(*fixture)) func(*fixture) { return steps(steps(change...), tick, approves) }
	check(t, steps(tick, says(maya, blocker), tick), []rule{
		{"any change", then(push), loop.Approved, 0},
		{"not a squash", then((*fixture).squash), loop.WaitingFix, 0},
		{"not a change that was force-pushed away", then(push, tick, backToTheFirstHead), loop.WaitingFix, 0},
		{"not a commit that was made before it", then(push, func(f *fixture) { f.pull.Commits[1].CommittedAt = start }), loop.WaitingFix, 0},
		{"not a new base", then(func(f *fixture) { f.pull.Base = "release"; f.event(pr.BaseChanged) }), loop.WaitingFix, 0},
		{"not a rule that names the reviewers", then(func(f *fixture) { f.useRequests(pr.Reviewer{Account: rita}) }), loop.WaitingFix, 0},
		{"not one under a state that lists the finding by its id", then(func(f *fixture) {
			id := f.tick().OpenFindings()[0].ID
			f.state.Seen.Findings, f.state.Seen.FindingPosts, f.stored = []string{id}, nil, nil
			f.useRequests(pr.Reviewer{Account: rita})
		}), loop.WaitingFix, 0},
		{"not an approval that it stands in", func(f *fixture) { f.review(maya, pr.Approved, objection) }, loop.WaitingFix, 0},
		{"not the loss of the state", then(func(f *fixture) { f.state = nil }), loop.WaitingFix, 0},
		{"a dismissal before a typo was mended", then(dismisses, edits(maya, blocker, strings.Replace(blocker, "map", "maps", 1))), loop.Approved, 0},
	})
}

func TestAWordNotToMerge(t *testing.T) {
	const hold = "Please don't merge this yet."
	check(t, tick, []rule{
		{"after its author's formal approval", steps(approves, says(rita, hold)), loop.WaitingFix, 0},
		{"beside it", func(f *fixture) { f.review(rita, pr.Approved, hold) }, loop.WaitingFix, 0},
		{"outlives a push", steps(says(maya, hold), push, tick, approves), loop.WaitingFix, 0},
		{"the author's own", steps(says(dev, hold), approves), loop.WaitingFix, 0},
		{"beside a command", steps(approves, says(maya, "/reviewloop status\n\n"+hold)), loop.WaitingFix, 0},
		{"a passer-by's", steps(says(stranger, hold), approves), loop.Approved, 0},
		{"lifted by a go-ahead", steps(says(dev, hold), approves, says(dev, "OK to merge.")), loop.Approved, 0},
		{"not by another's", steps(says(maya, hold), approves, says(dev, "OK to merge.")), loop.WaitingFix, 0},
		{"lifted by an approval", steps(says(maya, hold), reviews(maya, pr.Approved)), loop.Approved, 0},
	})
}

func TestAnEditMovesOnlyWhatItChanges(t *testing.T) {
	check(t, tick, []rule{
		{"a typo in an LGTM that fell", steps(says(rita, "LGTM, thanks!"), says(rita, "This took production down."), edits(rita, "LGTM", "LGTM, thanks."), ripe, tick), loop.WaitingReview, 0},
		{"a typo in an LGTM, after the deadline", steps(says(rita, "LGTM, thanks!"), wait(time.Hour), edits(rita, "LGTM", "LGTM, thanks.")), loop.Approved, 0},
		{"a nit made a blocker after the approval", steps(reviews(rita, pr.Commented, "nit: a blank"), approves, edits(rita, "nit:", blocker)), loop.WaitingFix, 0},
		{"a remark added to a finding after the approval", steps(reviews(rita, pr.Commented, blocker), approves, edits(rita, blocker, blocker+"\n\nThanks!")), loop.Approved, 0},
		{"a typo in an old resume", steps(says(maya, "/reviewloop resume thansk"), says(rita, "/reviewloop pause"), tick, edits(maya, "resume", "/reviewloop resume thanks")), loop.Paused, 0},
		{"a typo in a retry", steps(wait(time.Hour), says(maya, "/reviewloop retry plase"), tick, edits(maya, "plase", "/reviewloop retry please")), loop.WaitingReview, 0},
		{"a command that another edited in", steps(says(maya, "Thanks!"), edits(dev, "Thanks!", "/reviewloop pause")), loop.WaitingReview, 0},
	})
}

func TestTheStateApprovesNothing(t *testing.T) {
	forge := func(change func(*fixture, *state.State)) func(*fixture) {
		return func(f *fixture) { change(f, f.state) }
	}
	check(t, steps(says(rita, "LGTM"), tick, ripe), []rule{
		{"an earlier request", forge(func(_ *fixture, s *state.State) {
			s.Head.Reviews["reviewer"].Request.Position, s.Head.NotBefore = state.Request{}.Position, time.Time{}
			s.Head.Reviews["reviewer"].Request.At = start
		}), loop.WaitingReview, 0},
		{"a merge command", forge(func(_ *fixture, s *state.State) { s.Head.Forced = &state.Link{Name: "maya"} }), loop.WaitingReview, 0},
		{"a dismissal", steps(reviews(maya, pr.Commented, blocker), approves, forge(func(f *fixture, _ *state.State) {
			found := f.tick().OpenFindings()[0]
			f.state.Dismissals = []state.Dismissal{{ID: found.ID, Fingerprint: found.Fingerprint()}}
		})), loop.WaitingFix, 0},
		{"a permission", steps(reviews(stranger, pr.Approved), tick, forge(func(_ *fixture, s *state.State) {
			known := s.Cache.Writers[stranger.Login]
			known.Value = true
			s.Cache.Writers[stranger.Login] = known
		})), loop.WaitingReview, 0},
		{"one that has been lost for an hour", steps(approves, tick, func(f *fixture) { f.lost = []pr.Account{rita} }, wait(time.Hour)), loop.ReviewTimeout, 0},
	})
}

func TestWhatIsCachedCostsAnIdleTickNothing(t *testing.T) {
	f := newFixture()
	steps(tick, reviews(maya, pr.Commented, blocker), edits(maya, blocker, blocker+" Thanks!"), changes(mended), tick, wait(time.Minute))(f)
	if d := f.tick(); d.Outcome != loop.WaitingReview || len(d.OpenFindings()) > 0 || f.fetched > 0 {
		t.Errorf("%s with %d findings, after %d lookups", d.Outcome, len(d.OpenFindings()), f.fetched)
	}
}

func TestASuccessIsTakenBackWhenAPostCannotBeWeighed(t *testing.T) {
	f := newFixture()
	steps(tick, approves, tick, reviews(maya, pr.ChangesRequested))(f)
	facts := loop.NewFacts(f.pull)
	facts.FetchFailure = "Bad Gateway"
	d := loop.Decide(f.policy, f.state, facts)
	if status, _ := d.Effect.(loop.SetStatus); status.State != pr.StatusPending || d.Outcome != loop.Unavailable || d.State != nil {
		t.Errorf("%s, with %v", d.Outcome, d.Effect)
	}
}

func TestWhichRunsCount(t *testing.T) {
	lint := func(id int64, state pr.CheckState) func(*fixture) {
		return add(pr.Check{ID: id, Name: "lint", State: state})
	}
	check(t, steps(), []rule{
		{"failed, then skipped", steps(lint(2, pr.Failed), lint(3, pr.Skipped)), loop.WaitingFix, 0},
		{"failed, then cancelled", steps(lint(2, pr.Failed), lint(3, pr.Cancelled)), loop.WaitingFix, 0},
		{"passed, then cancelled", steps(lint(2, pr.Passed), lint(3, pr.Cancelled)), loop.WaitingReview, 1},
		{"only cancelled, which no fixer gets", steps(fixer(policy.Job), lint(2, pr.Cancelled)), loop.WaitingCI, 0},
		{"one that a review started", steps(runs(pr.Run{ID: 1, Event: "pull_request_review", State: pr.Failed}), add(pr.Check{ID: 2, Name: "agent", Run: 1, State: pr.Failed})), loop.WaitingReview, 1},
		{"one of the last head that has yet to start", steps(lint(2, pr.Passed), tick, push, tick, approves), loop.WaitingCI, 0},
		{"for five minutes", steps(lint(2, pr.Passed), tick, push, tick, approves, ripe), loop.Approved, 0},
		{"one that was skipped in the draft", steps(lint(2, pr.Skipped), func(f *fixture) { f.event(pr.ReadyForReview) }, tick, approves), loop.WaitingCI, 0},
		{"an optional one under ci-scope: required", steps(lint(2, pr.Failed), func(f *fixture) {
			f.policy.OnlyRequiredChecks, f.pull.BaseRules.Checks = true, []string{"test"}
		}), loop.WaitingReview, 1},
	})
}

func TestAMentionedAgentsPushPassesTheGuard(t *testing.T) {
	agent := func(path string) func(*fixture) {
		return steps(func(f *fixture) { f.commit(claude, path, "changed") }, resolveAll, tick, codexApproves)
	}
	protects := func(f *fixture) { f.policy.IsProtected = func(path string) bool { return path == "ci.yml" } }
	check(t, steps(presets("codex"), fixer(policy.Mention, claude.String()), protects, tick, reviews(codex, pr.Commented, blocker), tick), []rule{
		{"an ordinary file", agent("b.go"), loop.Approved, 0},
		{"a protected one", agent("ci.yml"), loop.AwaitingDecision, 0},
		{"too many lines", steps(func(f *fixture) { f.policy.MaxFixLines = 0 }, agent("b.go")), loop.AwaitingDecision, 0},
		{"after a writer's formal approval", steps(agent("ci.yml"), approves), loop.Approved, 0},
	})
}

func TestAHeldMergeGetsOneNoticeForEachCause(t *testing.T) {
	f := newFixture()
	f.policy.AutoMerge, f.pull.Mergeable = true, "UNKNOWN"
	steps(tick, approves)(f)
	for i, c := range []struct {
		change  func(*fixture)
		notices int
	}{
		{steps(), 0}, {wait(time.Hour), 1}, {wait(time.Hour), 0},
		{func(f *fixture) { f.pull.BaseRules.Approvals = 2 }, 0}, {wait(71 * time.Hour), 0}, {wait(time.Hour), 1},
		{func(f *fixture) { f.pull.Title = "WIP: widgets" }, 0}, {wait(1000 * time.Hour), 0},
	} {
		c.change(f)
		if d := f.tick(); d.Outcome != loop.Approved || f.pull.Status != pr.StatusSuccess || len(made[loop.Post](f)) != c.notices {
			t.Errorf("step %d: %s with the status %s and %v", i, f.next(d), f.pull.Status, f.effects)
		}
	}
}
