package loop

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/state"
	"reviewloop/internal/words"
)

// This file makes the steps that call for a person, and keeps each cause to one notice.

// stop calls for a person, once for each cause on this head.
func (p planner) stop(outcome Outcome, why reason.Reason, subjects ...string) *Step {
	step := &Step{outcome: outcome, reason: why, turn: Maintainer, person: true, notice: p.key(string(outcome))}
	// Each outcome's usual cause keeps the key that the first release gave it.
	if !slices.Contains(usualCauses, why.Code) {
		subjects = append(subjects, string(why.Code))
	}
	if len(subjects) > 0 {
		step.notice = string(outcome) + "-" + words.Digest(12, append(subjects, step.notice)...)
	}
	return step
}

var usualCauses = []reason.Code{
	reason.Verbatim.Code, reason.ChecksNeedApproval.Code, reason.ChecksTimedOut.Code, reason.NoChecks.Code, reason.CIStillRed.Code, reason.CIAttemptsSpent.Code,
	reason.ConflictAttemptsSpent.Code, reason.FixAttemptsSpent.Code, reason.NitsAwaitDecision.Code, reason.NoMergeMethod.Code, reason.PassesSpent.Code,
	reason.StillUnclear.Code, reason.ReviewerRetired.Code, reason.ReviewerDeclines.Code, reason.NoReply.Code, reason.ChangeRequestForgotten.Code,
	reason.AnswerUnusable.Code, reason.WriteLost.Code,
}

// stopped repeats a stop that was stored.
func (p planner) stopped(s *state.Stop, subjects ...string) *Step {
	return p.stopFor(strings.Fields(s.Lineage), s.Outcome, s.Why(), subjects...)
}

// needsSetup gets no notice, since it is the repository's fault and not the pull request's.
func (p planner) needsSetup(why reason.Reason) *Step { return p.stop(NeedsSetup, why).silently() }

func (s *Step) silently() *Step {
	s.notice = ""
	return s
}

// stopFor is a stop that can come again on one head for other causes, such as other checks. It gets a
// further notice once all the causes that an earlier one named are gone.
func (p planner) stopFor(causes []string, outcome Outcome, why reason.Reason, subjects ...string) *Step {
	step := p.stop(outcome, why, subjects...)
	if len(causes) == 0 {
		return step
	}
	earlier := where(p.head.Notices, func(n state.Notice) bool { return n.Stop == step.notice })
	step.telling = &state.Notice{Stop: step.notice, Key: step.notice, Outcome: outcome, At: p.now}
	for _, cause := range newest(causes, keptCauses) {
		step.telling.Causes = append(step.telling.Causes, words.Digest(6, cause))
	}
	if i := slices.IndexFunc(earlier, func(n state.Notice) bool { return namesAny(n, causes) }); i >= 0 {
		step.telling = &earlier[i]
	} else if len(earlier) > 0 {
		step.telling.Key = string(outcome) + "-" + words.Digest(12, append([]string{step.notice, strconv.Itoa(len(earlier))}, causes...)...)
	}
	step.notice = step.telling.Key
	return step
}

// exhausted stops the loop once for the whole pull request, since no push refills its budgets. A budget that is raised and spent again is another.
func (p planner) exhausted(why reason.Reason) *Step {
	step := p.stop(BudgetExhausted, why)
	step.budget = words.Digest(12, append([]string{string(why.Code), strconv.Itoa(p.state.Retries)}, why.Names...)...)
	step.notice = string(BudgetExhausted) + "-" + step.budget
	if first, told := p.state.SpentAt[step.budget]; told && why.Count > first {
		step.notice += "-" + strconv.Itoa(why.Count)
	}
	return step
}

// tooLarge stops the loop once for each limit that the pull request passes. The first keeps the key that the first release gave it.
func (p planner) tooLarge() *Step {
	step := p.stop(TooLarge, reason.TooLarge.Quoting(p.facts.TooLarge))
	if step.notice = string(TooLarge); p.limitPassed() != p.state.FirstLimit {
		step.notice += "-" + p.limitPassed()
	}
	if p.stored == nil && p.pull.Status == pr.StatusFailure {
		// Our comments may be among those that were not read.
		step.silently().unsaved = true
	}
	return step
}

func (s *Situation) limitPassed() string { return words.Digest(6, s.facts.TooLarge) }

func namesAny(n state.Notice, causes []string) bool {
	return slices.ContainsFunc(causes, func(cause string) bool { return slices.Contains(n.Causes, words.Digest(6, cause)) })
}

// runsOf names each run of these checks as a cause. That there is none is a cause too.
func runsOf(checks []pr.Check) []string {
	if len(checks) == 0 {
		return []string{"no check"}
	}
	var causes []string
	for _, c := range checks {
		causes = append(causes, c.Name+" "+strconv.FormatInt(c.ID, 10))
	}
	return causes
}

// forgetTimeouts is for when CI turns green. A commit status has no id by which its next run could be told from this one.
func (a *advancer) forgetTimeouts() {
	for i, n := range a.head.Notices {
		if since := a.head.CISince; n.Outcome == CITimeout && !since.IsZero() && n.At.After(since) {
			a.head.Notices[i].Causes = nil
		}
	}
}

// noteNotice remembers which causes a step's notice names.
func (a *advancer) noteNotice(step Step) {
	if _, told := a.state.SpentAt[step.budget]; step.budget != "" && !told {
		put(&a.state.SpentAt, step.budget, step.reason.Count)
	}
	known := func(n state.Notice) bool { return n.Key == step.notice }
	if step.telling != nil && step.notice != "" && !slices.ContainsFunc(a.head.Notices, known) {
		a.head.Notices = newest(append(a.head.Notices, *step.telling), keptNotices)
	}
}
