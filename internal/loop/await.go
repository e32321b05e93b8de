package loop

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// This file says what the approval still waits for, once there is nobody to ask.

// pollPlan is the seconds between looks at an open request. The last repeats.
var pollPlan = []int{120, 60, 60, 30}

// awaitReviewers waits for those at work, so that one round can fix what all of them find. A round never waits for a person.
func (p planner) awaitReviewers() *Step {
	open := p.verdict.Any((*verdict.Finding).NeedsFix)
	unsettled, round := open || p.verdict.Any((*verdict.Finding).Contested), len(p.work()) > 0
	var waiting []reviewer
	for _, r := range p.reviewers() {
		wanted := (p.isNeeded(r.Standing) || (unsettled && !r.Final)) && (!round || !r.Human())
		if r.outstanding() && r.onHead.Request != nil && p.halted(r) == nil && !p.answeredWithHold(r) && wanted {
			waiting = append(waiting, r)
		}
		// Without this reviewer the others cannot finish, so say so now.
		if held := p.nextFor(r); held != nil && held.person && !open && p.isIndispensable(r) {
			return held
		}
	}
	if len(waiting) == 0 || p.state.Task != nil {
		return nil
	}
	return p.waitFor(waiting)
}

func (p planner) isIndispensable(r reviewer) bool {
	return (!r.Final && !r.Optional && !p.policy.AnyQuorum) || slices.ContainsFunc(p.verdict.Lacking, func(group []string) bool { return slices.Equal(group, []string{r.Name}) })
}

func (p planner) waitFor(reviewers []reviewer) *Step {
	first := slices.MinFunc(reviewers, func(a, b reviewer) int { return p.deadlineOf(a).Compare(p.deadlineOf(b)) })
	var names, people []string
	for _, r := range reviewers {
		if names = append(names, r.Name); r.Human() {
			people = append(people, r.Name)
		}
	}
	why := reason.WaitingForReview.For(names...)
	if !first.Named() {
		why = reason.WaitingForAnyReview
	}
	// The deadline itself is still inside the window.
	ends := p.deadlineOf(first)
	step := p.wait(WaitingReview, why.Linking(first.onHead.Request.URL), deadline(Reviewer, ends.Add(time.Second), p.timedOut(first), people...))
	if step.person {
		return step
	}
	step.until, step.wake = ends, pr.Later(ends, p.now.Add(time.Second))
	for _, r := range p.reviewers() {
		if held := p.nextFor(r); held != nil {
			step.rearmAt = pr.Sooner(step.rearmAt, held.rearmAt)
		}
	}
	for _, r := range reviewers {
		step.wake, step.rearmAt = pr.Sooner(step.wake, p.nextPoll(r.onHead.Request)), pr.Sooner(step.rearmAt, r.QuietAt)
	}
	step.wake = pr.Sooner(step.wake, step.rearmAt)
	return step
}

func (s *Situation) deadlineOf(r reviewer) time.Time {
	return pr.Sooner(r.onHead.Request.Deadline, r.onHead.Request.At.Add(r.Timeout))
}

func (p planner) nextPoll(request *state.Request) time.Time {
	at, interval := request.At, time.Duration(0)
	for _, seconds := range pollPlan {
		interval = time.Duration(seconds) * time.Second
		if at = at.Add(interval); at.After(p.now) {
			return at
		}
	}
	return at.Add((p.now.Sub(at)/interval + 1) * interval)
}

func (p planner) timedOut(r reviewer) *Step {
	outcome, why := ReviewTimeout, r.naming(reason.ReviewTimedOut)
	switch notes := p.facts.Mail[r.Name].Notes; {
	case len(notes) > 0:
		why = r.naming(reason.InboxHeld).Quoting(notes[0].Text)
	case r.Channel.Inbox:
		why = r.naming(reason.InboxTimedOut)
	case !p.appeared(r):
		logins := r.Logins
		if len(logins) == 0 {
			logins = []string{r.Name}
		}
		outcome, why = ReviewerNotFound, reason.NobodyAppeared.For(logins...)
		if others := p.participants(); len(others) > 0 {
			why = reason.ReviewerNotFound.For(logins...).And(others...)
		}
	}
	step := p.stop(outcome, why.When(p.deadlineOf(r)))
	// The outcome may change with a late placeholder, but it is the same stop.
	causes := []string{r.Name, r.onHead.Request.At.String()}
	if late := r.onHead.ApprovedLate; late.After(p.deadlineOf(r)) {
		// That approval ended this stop and has since been lost, which makes it a new one.
		causes = append(causes, stamp(late))
	}
	step.notice = p.key(string(ReviewTimeout), causes...)
	return step
}

// appeared reports whether a named reviewer has left any trace on the pull request.
func (p planner) appeared(r reviewer) bool {
	if r.Route == policy.ByChannel || !r.Named() || r.AnswersAsActor() || (r.Human() && r.Route == policy.ByReviewRequest) {
		return true
	}
	return slices.ContainsFunc(p.record.Events, func(e *evidence.Event) bool { return r.IsAnsweredBy(e.By) }) ||
		slices.ContainsFunc(p.reactors(), func(who pr.Account) bool { return slices.ContainsFunc(r.Logins, who.Matches) })
}

func (p planner) reactors() []pr.Account {
	reactions := slices.Clone(p.pull.Reactions)
	for _, c := range p.pull.Comments {
		reactions = append(reactions, c.Reactions...)
	}
	var all []pr.Account
	for _, reaction := range reactions {
		all = append(all, reaction.By)
	}
	return all
}

// participants names those who wrote or reacted, other than us. Apps come first: one may be the reviewer under another spelling.
func (p planner) participants() []string {
	accounts := p.reactors()
	for _, e := range p.record.Events {
		accounts = append(accounts, e.By.Account)
	}
	var apps, people []string
	for _, who := range distinct(accounts) {
		switch {
		case who.Is(p.pull.Viewer) || who.Is(p.record.Actor):
		case who.App:
			apps = append(apps, who.String())
		default:
			people = append(people, who.String())
		}
	}
	return slices.Concat(apps, people)
}

// lackOfQuorum says what holds the reviewers whose approval is missing.
func (p planner) lackOfQuorum() *Step {
	if p.verdict.Quorum || p.verdict.Orders.Merge != nil {
		return nil
	}
	if held := p.whatHoldsReviewers(p.policy.AnyQuorum); held != nil {
		return held
	} else if blocked := p.awaitBlockers(); blocked != nil {
		return blocked
	}
	return p.stop(AwaitingDecision, reason.AllWaived)
}

// whatHoldsReviewers returns what holds the reviewers that are needed. Where one is enough,
// one who may yet answer outweighs one who will not; otherwise the reverse.
func (p planner) whatHoldsReviewers(oneIsEnough bool) *Step {
	var best *Step
	for _, r := range p.reviewers() {
		held := p.nextFor(r)
		if held == nil || !p.isNeeded(r.Standing) {
			continue
		}
		// A fault in the set-up gets no notice, and must not hide a stop that does.
		louder := best != nil && best.person && best.notice == "" && held.notice != "" && !r.Optional
		if best == nil || louder || (best.person != held.person && best.person == (oneIsEnough || r.Optional) && (!r.Optional || !held.person)) {
			best = held
		}
	}
	return best
}

// lastConditions says what stands between a content quorum with no blocker, and an approval.
func (p planner) lastConditions() *Step {
	v := p.verdict
	switch _, approved := v.Approval(); {
	case approved && p.facts.OtherInputs:
		return p.wait(WaitingReview, reason.ApprovalNextTick, timer(p.now))
	case approved:
		return nil
	case p.policy.BrokenSettings != "":
		return p.wait(WaitingFix, reason.BrokenSettings.Quoting(p.policy.BrokenSettings), turnOf(Author))
	case v.UnreadTeam != "":
		return p.teamUnreadable(v.UnreadTeam)
	case v.Breach != nil && v.Breach.Refused:
		return p.stop(AwaitingDecision, reason.FixerBrokeGuard.Of(v.Breach.Commit).Quoting(v.Breach.Path))
	case v.Breach != nil && v.Breach.Path != "":
		return p.stop(AwaitingDecision, reason.FixerTouchedProtected.Of(v.Breach.Commit).Quoting(v.Breach.Path))
	case v.Breach != nil:
		return p.stop(AwaitingDecision, reason.FixerChangedTooMuch.Of(v.Breach.Commit))
	case !v.Reviewed():
		if held := p.whatHoldsReviewers(true); held != nil {
			return held
		}
		return p.stop(AwaitingDecision, reason.NoFinalReviewer)
	case len(v.CI.AfterReview) > 0:
		overdue := p.stopFor(runsOf(v.CI.AfterReview), CITimeout, about(reason.ChecksTimedOut, v.CI.AfterReview))
		return p.waitFromNowOn(WaitingCI, about(reason.WaitingForChecks, v.CI.AfterReview), CI, p.policy.CITimeout, overdue)
	}
	return p.wait(WaitingCI, reason.WaitingForLateChecks.For(v.CI.Expected...), timer(v.CI.ExpectedUntil))
}
