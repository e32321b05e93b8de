package loop

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

// This file plans what to do about a conflict, and about CI that is not green.

// about returns a reason that names some checks and links to the first.
func about(why reason.Reason, checks []pr.Check) reason.Reason {
	return why.For(verdict.Names(checks)...).Linking(checks[0].URL)
}

func (p planner) awaitCI() *Step {
	ci := &p.verdict.CI
	failed, held, cancelled, running := ci.In(pr.Failed), ci.In(pr.ActionRequired), ci.In(pr.Cancelled), ci.In(pr.Running, verdict.Missing)
	ends := p.head.CISince.Add(p.policy.CITimeout)
	switch {
	case ci.Green():
		return nil
	case len(failed) > 0:
		return p.mendCI(failed, ends)
	case len(held) > 0:
		return p.stopFor(runsOf(held), CINeedsApproval, about(reason.ChecksNeedApproval, held))
	case len(running) > 0:
		return p.wait(WaitingCI, about(reason.WaitingForChecks, running), deadline(CI, ends, p.ciTimeout(about(reason.ChecksTimedOut, running))))
	case len(cancelled) > 0:
		if rerun := p.rerun(cancelled, ends); rerun != nil {
			return rerun
		}
		why := about(reason.ChecksCancelled, cancelled)
		return p.wait(WaitingCI, why, deadline(Author, ends, p.ciTimeout(why)))
	case !p.policy.RequireCI:
		return p.wait(WaitingCI, reason.WaitingForAnyCheck, timer(ci.GraceEnds))
	}
	return p.wait(WaitingCI, reason.WaitingForCIToStart, deadline(CI, ends, p.ciTimeout(reason.NoChecks)))
}

func (p planner) ciTimeout(why reason.Reason) *Step {
	return p.stopFor(p.unfinishedRuns(), CITimeout, why)
}

func (s *Situation) unfinishedRuns() []string {
	return runsOf(s.verdict.CI.In(pr.Running, verdict.Missing, pr.Cancelled))
}

// mendCI tries the cheap remedies for red CI before it pays a fixer.
func (p planner) mendCI(failed []pr.Check, ends time.Time) *Step {
	if step := p.awaitTask(); step != nil {
		return step
	} else if step := p.rerun(failed, ends); step != nil {
		return step
	} else if p.head.Stop != nil {
		return p.stopped(p.head.Stop)
	}
	fixer, _ := p.chooseFixer(state.CauseCI, nil)
	worn := where(failed, func(c pr.Check) bool { return p.state.CIAttempts[c.Name] >= maxAttempts })
	switch {
	case fixer == nil:
		return p.leaveRed(failed, ends, p.whyNoFixer())
	case len(worn) > 0:
		return p.stopFor(verdict.Names(worn), CIUnresolved, about(reason.CIAttemptsSpent, worn).Counting(maxAttempts))
	case !slices.ContainsFunc(failed, p.mayBeReadable):
		return p.leaveRed(failed, ends, reason.NoLog)
	case p.facts.Base == nil:
		return need(Need{Topic: NeedBase})
	}
	onBase := verdict.Newest(p.facts.Base.Checks, nil)
	ours := where(failed, func(c pr.Check) bool {
		return !slices.ContainsFunc(onBase, func(b pr.Check) bool { return b.Name == c.Name && b.State == pr.Failed })
	})
	if len(ours) == 0 {
		return p.leaveRed(failed, ends, reason.RedOnBase)
	}
	if p.facts.Base.Behind && (!p.state.BaseMerged || p.intent(p.key("update")).Tries > 0) {
		if step := p.mergeBase(state.CauseCI); step != nil {
			return step
		}
	}
	readable := where(ours, p.mayBeReadable)
	if len(readable) == 0 {
		return p.leaveRed(failed, ends, reason.NoLog)
	}
	// One check that can be read is reason enough for a task.
	if key := CheckKey(readable[0]); !p.facts.Readable[key] {
		return need(Need{Topic: NeedReadable, Name: key})
	}
	return p.assign(fixer, p.newTask(state.CauseCI, fixer.Method, nil, verdict.Names(readable)))
}

// CheckKey names one run of a check in [Facts.Readable].
func CheckKey(c pr.Check) string {
	return words.Digest(8, c.Name, strconv.FormatInt(c.ID, 10), c.StartedAt.Format(time.RFC3339))
}

func (p planner) mayBeReadable(c pr.Check) bool {
	return !slices.Contains(p.head.Unreadable, CheckKey(c))
}

// leaveRed leaves red CI to the author. GitHub already shows it, so it gets a notice only if a fixer has tried.
func (p planner) leaveRed(failed []pr.Check, ends time.Time, why reason.Reason) *Step {
	overdue := p.stopFor(verdict.Names(failed), CIUnresolved, about(reason.CIStillRed, failed).Because(why))
	pushedFix := slices.ContainsFunc(slices.Collect(maps.Values(p.state.CIAttempts)), func(attempts int) bool { return attempts > 0 })
	if overdue.turn = Author; !pushedFix && len(p.misses(state.CauseCI)) == 0 {
		overdue.silently()
	}
	step := p.wait(WaitingFix, about(reason.AuthorMendsCI, failed).Because(why), deadline(Author, ends, overdue))
	step.todo = p.newTask(state.CauseCI, "", nil, verdict.Names(failed))
	return step
}

// rerun starts jobs again while ci-reruns allows. A re-run is seen by its jobs getting new IDs.
func (p planner) rerun(checks []pr.Check, ends time.Time) *Step {
	for _, run := range p.pull.Runs {
		var last int64
		for _, check := range checks {
			if check.Run == run.ID {
				last = max(last, check.ID)
			}
		}
		prefix := "rerun-" + strconv.FormatInt(run.ID, 10) + "-"
		key := prefix + strconv.FormatInt(last, 10)
		begun := slices.Contains(p.head.Reruns, key)
		spent := len(where(p.head.Reruns, func(k string) bool { return strings.HasPrefix(k, prefix) }))
		switch failure := p.facts.failure(key); {
		case last == 0 || (!begun && spent >= p.policy.CIReruns):
		case run.State == pr.Running && p.now.Before(ends):
			why := reason.WaitingToRerun.For(run.Workflow).Linking(run.URL)
			return p.wait(WaitingCI, why, deadline(CI, ends, p.ciTimeout(reason.ChecksTimedOut.For(run.Workflow))))
		case run.State == pr.Running:
		case begun && (failure != nil || p.intent(key).Tries == 0):
			// It was refused. It stays counted, but is no longer awaited.
		default:
			return p.deliver(act(WaitingCI, reason.Rerunning.For(run.Workflow).Linking(run.URL)), reason.TheRerun, Rerun{ID(key), run.ID})
		}
	}
	return nil
}

func (p planner) mendConflict() *Step {
	if !p.verdict.Conflict {
		return nil
	}
	step := p.conflictStep()
	step.askMergeability = p.pull.Mergeable != pr.Conflicting
	return step
}

func (p planner) conflictStep() *Step {
	if step := p.awaitTask(); step != nil {
		return step
	} else if p.head.Stop != nil {
		return p.stopped(p.head.Stop)
	} else if step := p.mergeBase(state.CauseConflict); step != nil {
		return step
	}
	misses := p.misses(state.CauseConflict)
	fixer, _ := p.chooseFixer(state.CauseConflict, nil)
	switch {
	case len(misses) >= maxAttempts, len(misses) > 0 && fixer != nil && p.state.Rounds >= p.policy.MaxRounds:
		return p.stop(ConflictUnresolved, reason.ConflictAttemptsSpent.Quoting(misses[len(misses)-1].Reason))
	case fixer != nil:
		return p.assign(fixer, p.newTask(state.CauseConflict, fixer.Method, nil, nil))
	}
	why := p.whyNoFixer()
	if why.Code == "" && p.pull.BaseRules.Signatures && len(p.policy.Fixers) > 0 {
		why = reason.NeedsSignature
	}
	// GitHub already shows it.
	step := p.stop(ConflictUnresolved, reason.AuthorMendsConflict.Because(why)).silently()
	step.turn, step.todo = Author, p.newTask(state.CauseConflict, "", nil, nil)
	return step
}

// mergeBase merges the base where that takes no judgement. It returns nil if it is known not to work.
func (p planner) mergeBase(cause state.Cause) *Step {
	switch key := p.key("update"); {
	case len(p.policy.Fixers) == 0 || p.head.Unmerged == p.pull.BaseTip || p.state.Rounds >= p.policy.MaxRounds || p.cannotPush().Code != "":
		return nil
	case !p.pull.BaseRules.Signatures:
		return p.assign(&policy.Fixer{Method: policy.MergeBase}, p.newTask(cause, policy.MergeBase, nil, nil))
	case cause == state.CauseConflict || p.facts.failure(key) != nil:
		return nil
	default:
		// Only GitHub can sign a merge.
		return p.deliver(act(WaitingCI, reason.MergingBase), reason.TheUpdate, UpdateBranch{ID(key)})
	}
}
