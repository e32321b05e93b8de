package loop

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
	"reviewloop/internal/verdict"
)

// mergeLimit is the longest that GitHub lets a merge queue wait for its checks.
const mergeLimit = 6 * time.Hour

// lander plans for a head that is approved.
type lander struct {
	planner
	approval verdict.Approval
	outcome  Outcome
	// how says how the review ended.
	how reason.Reason
}

func (p planner) lander(approval verdict.Approval) lander {
	l := lander{p, approval, Approved, howApproved(approval)}
	if approval.Quiet() {
		l.outcome = Quiet
	}
	return l
}

// land ends the loop, with a merge if one is wanted and nothing holds it. The stages before leave it only approved heads.
func (p planner) land() *Step {
	approval, _ := p.verdict.Approval()
	step := p.lander(approval).next()
	// A stop for a person fails the status, unless it is only a hold that has lasted too long.
	if !step.person || step.outcome.Done() || step.reason.Code == reason.MergeStuck.Code {
		step.approval = &approval
	}
	return step
}

func howApproved(approval verdict.Approval) reason.Reason {
	var names, quiet []string
	why := reason.ApprovedBy
	for _, approver := range approvers(approval) {
		if names = append(names, approver.Name); approver.CarriedFrom != "" {
			why = reason.ApprovalCarried.Of(approver.CarriedFrom)
		}
	}
	for _, signoff := range approval.Signoffs() {
		if signoff.Event == nil {
			quiet = append(quiet, signoff.Reviewer)
		}
	}
	switch forced := approval.Forced(); {
	case forced != nil:
		return reason.MergeOrdered.For(forced.By.String())
	case len(quiet) > 0:
		return reason.WentQuiet.For(quiet...)
	case len(names) == 0:
		return reason.NoReviewNeeded
	}
	return why.For(distinct(names)...)
}

func (l lander) merges() bool { return l.policy.AutoMerge || l.approval.Forced() != nil }

// barrier returns why we would not order a merge now, whatever GitHub allows, or nil.
func (l lander) barrier() *Step {
	if !l.merges() {
		return cmp.Or(l.hold(), l.wait(l.outcome, reason.ReadyToMerge.Because(l.how), turnOf(Maintainer)))
	}
	return cmp.Or(l.personsHold(), l.holdForWriter(), l.holdForChecks(), l.holdForNeighbours())
}

func (l lander) next() *Step {
	if barrier := l.barrier(); !l.merges() || (barrier != nil && l.queuedByUs()) {
		return barrier
	}
	if step := l.mergeUnderWay(); step != nil {
		return step
	}
	// What calls for a person fails the status, so it comes before the hold that would make that a success.
	merge := l.merge()
	if hold := l.hold(); hold != nil && !merge.person {
		return hold
	}
	return merge
}

func (l lander) merge() *Step {
	switch method, ok := l.method(); {
	case l.pull.QueueInUse && l.record.Actor.Is(pr.Actions):
		return l.needsSetup(reason.QueueNeedsToken)
	case !ok:
		return l.stop(MergeRejected, reason.NoMergeMethod)
	case l.facts.failure(l.mergeKey()) != nil:
		return l.wait(Unavailable, reason.BranchMoved.Because(reason.TheMerge), timer(l.now.Add(resendAfter)))
	default:
		return l.deliver(act(Merging, reason.Merging), reason.TheMerge, mergeOf(l.approval, l.mergeKey(), l.pull, method))
	}
}

func (s *Situation) queuedByUs() bool { return s.pull.Queued && !s.head.Landing.At.IsZero() }

// mustDequeue reports whether we have yet to take a merge that we would not order now out of the queue.
func (p planner) mustDequeue(approval *verdict.Approval) bool {
	if !p.queuedByUs() || p.facts.tried(p.dequeueKey()) {
		return false
	} else if approval == nil {
		return true
	}
	barrier := p.lander(*approval).barrier()
	return barrier != nil && len(barrier.needs) == 0
}

func (s *Situation) dequeueKey() string { return s.key("dequeue", strconv.Itoa(s.head.Landing.Orders)) }

func (s *Situation) mergeKey() string { return s.key("merge", strconv.Itoa(s.head.Landing.Orders)) }

// method returns the wanted merge method, or else another that is allowed.
func (s *Situation) method() (pr.MergeMethod, bool) {
	rules := s.pull.BaseRules
	for _, m := range []pr.MergeMethod{s.policy.MergeMethod, pr.Squash, pr.MergeCommit, pr.Rebase} {
		barred := slices.Contains(s.head.Landing.Barred, m) || (m == pr.MergeCommit && rules.LinearHistory)
		if !barred && slices.Contains(s.pull.Repository.Methods, m) && (rules.Methods == nil || slices.Contains(rules.Methods, m)) {
			return m, true
		}
	}
	return "", false
}

// mergeUnderWay waits for a merge that GitHub has accepted, or reports one that it refused. It returns nil if there is neither.
func (l lander) mergeUnderWay() *Step {
	landing, queued := &l.head.Landing, l.pull.Queued
	switch {
	case landing.Stop != nil && !queued:
		return l.stopped(landing.Stop, strconv.Itoa(landing.Orders))
	case !queued && !l.mergeProgress().Pending:
		return nil
	}
	why := reason.MergeAccepted
	if queued {
		why = reason.InQueue
	}
	stuck := l.stop(MergeRejected, reason.MergeStuck.When(pr.Sooner(landing.At, l.since(l.head.Wait, clockOf(why)))))
	step := l.waitFromNowOn(Merging, why, GitHub, mergeLimit, stuck)
	if !step.person {
		step.wake, step.settling = l.now.Add(time.Minute), !queued
	}
	return step
}

// catchUp updates a branch that must be up to date. The new head is reviewed like any other, unless the approval is carried.
func (l lander) catchUp() *Step {
	if l.cannotPush().Code != "" {
		return l.heldFor(Author, reason.HeldForUpdate)
	} else if updates := l.updatesInARow(); updates >= maxUpdates {
		return l.stop(MergeRejected, reason.BaseTooBusy.Counting(updates))
	}
	return l.deliver(act(WaitingCI, reason.Updating), reason.TheUpdate, UpdateBranch{ID(l.key("update"))})
}

// maxUpdates ends the race with a base that moves during every run of CI.
const maxUpdates = 10

// updatesInARow counts the actor's merges with which the branch ends, since the last retry.
func (l lander) updatesInARow() (n int) {
	var retried time.Time
	for _, order := range l.record.Of(evidence.Order) {
		if order.Command.Verb == evidence.Retry && !order.Command.Denied {
			retried = order.At.At
		}
	}
	for _, c := range slices.Backward(l.pull.Commits) {
		if len(c.Parents) != 2 || !c.Author.Is(l.record.Actor) || c.CommittedAt.Before(retried) {
			break
		}
		n++
	}
	return n
}

const deleteBranchKey = "delete-branch"

// merged ends a live loop, whoever merged.
func (p planner) merged() *Step {
	step := act(Merged, reason.Merged)
	if m := p.pull.Merge; m == nil || m.Commit == "" {
		step = p.wait(Merging, reason.WaitingForMergeCommit, timer(p.now.Add(time.Minute)))
	} else if p.deletesBranch() && p.whyBranchIsKept().Code == "" {
		step.effect = DeleteRef{deleteBranchKey, "refs/heads/" + p.pull.Branch, p.pull.Head}
	} else if telling := p.tellAll(step, review.Landed, func(*policy.Reviewer) bool { return true }); telling != nil {
		step = telling
	}
	// A sweep finds unfinished merges by their status comment, so that comes last.
	step.unsaved = step.effect != nil || step.outcome == Merging
	return step
}

// deletesBranch reports whether the branch is that of our own merge, and still points at what was merged.
func (s *Situation) deletesBranch() bool {
	p, l := s.pull, &s.head.Landing
	return s.policy.DeleteBranch && !l.At.IsZero() && !l.Cleaned && !p.Fork && p.BranchTip == p.Head && p.Branch != p.Repository.DefaultBranch
}

// whyBranchIsKept returns the zero Reason if nothing else uses the branch, as far as is known.
func (s *Situation) whyBranchIsKept() reason.Reason {
	switch around, failure := s.facts.Neighbours, s.facts.failure(deleteBranchKey); {
	case failure != nil:
		return reason.BranchNotDeleted.Quoting(failure.Reason)
	case around == nil:
	case len(around.Above) > 0:
		return reason.BranchInUse.Counting(around.Above[0])
	case around.EverBase:
		return reason.BranchWasBase
	case around.BranchProtected:
		return reason.BranchProtected
	}
	return reason.Reason{}
}
