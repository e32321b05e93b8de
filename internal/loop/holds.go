package loop

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/verdict"
)

// This file names what holds the merge of an approved head. The outcome stays the review's.

// hold returns the first thing that holds the merge, or nil. What lasts comes before what flickers, so that a hold's clock runs on.
func (l lander) hold() *Step {
	for _, find := range []func() *Step{l.personsHold, l.holdForWriter, l.holdForPeople, l.holdForChecks, l.holdForNeighbours, l.holdForGitHub} {
		if hold := find(); hold != nil {
			return hold
		}
	}
	return nil
}

// heldFor makes a hold that gets a notice once it has lasted: after 3 days if it waits for a person, else after ci-timeout.
// If it is for a person to merge, it is their turn in any case.
func (l lander) heldFor(party Party, why reason.Reason, who ...string) *Step {
	if party.isMachine() {
		return l.heldOver(nil, party, why, who...)
	}
	// A wait for a person that ends and begins again is another one.
	return l.heldOver([]string{stamp(l.since(l.head.PersonWait, clockOf(why)))}, party, why, who...)
}

// heldOver is heldFor with the causes that its notice stands for.
func (l lander) heldOver(causes []string, party Party, why reason.Reason, who ...string) *Step {
	why = why.Because(l.how)
	length := policy.PersonTimeout
	switch {
	case !l.merges():
		return l.wait(l.outcome, why, turnOf(Maintainer))
	case party.isMachine():
		length = l.policy.CITimeout
	}
	return l.waitFromNowOn(l.outcome, why, party, length, l.stopFor(causes, l.outcome, why, why.Names...), who...)
}

// heldForAMoment makes a hold that comes and goes by itself, as unknown mergeability does each time the base moves.
func (l lander) heldForAMoment(why reason.Reason) *Step {
	why = why.Because(l.how)
	began := stamp(l.since(l.head.Interruption, clockOf(why)))
	return l.polling(l.interruption(l.outcome, why, l.stopFor([]string{began}, l.outcome, why)))
}

var unfinishedTitle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s\x{feff}]*[\[({]?\s*(wip|do[\s_-]+not[\s_-]+merge)($|[^\pL\pN_])`)
})

// personsHold returns a hold by a label or the title. One that a person placed has no deadline.
func (l lander) personsHold() *Step {
	for _, label := range l.pull.Labels {
		if slices.ContainsFunc(l.policy.HoldLabels, func(pattern string) bool { return matchesLabel(pattern, label) }) {
			return l.heldByEdit(Maintainer, reason.HeldByLabel.For(label), func(by *pr.Editors) pr.Account { return by.OfLabel[label] })
		}
	}
	if unfinishedTitle().MatchString(l.pull.Title) {
		return l.heldByEdit(Author, reason.HeldByTitle, func(by *pr.Editors) pr.Account { return cmp.Or(by.OfTitle, l.pull.Author) })
	}
	return nil
}

// heldByEdit gives a notice for a label or a title that an app set. Who did is read only once that is due.
func (l lander) heldByEdit(party Party, why reason.Reason, editor func(*pr.Editors) pr.Account) *Step {
	switch timed := l.heldFor(party, why); {
	case !timed.person:
	case l.facts.Editors == nil:
		return need(Need{Topic: NeedEditors})
	case editor(l.facts.Editors).App:
		return timed
	}
	step := l.wait(l.outcome, why.Because(l.how), turnOf(party))
	step.clock = clockOf(why)
	return step
}

// matchesLabel compares in any letter case. Only * has a meaning in the pattern.
func matchesLabel(pattern, label string) bool {
	return verdict.Matches(strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`, "?", `\?`).Replace(pattern), strings.TrimSpace(label))
}

// holdForWriter is unattended-merge: an outsider's fork needs a writer's word.
func (l lander) holdForWriter() *Step {
	byPerson := slices.ContainsFunc(l.verdict.WriterApprovals, func(e *evidence.Event) bool { return !e.By.App && e.Commits.Are(l.pull.Head) })
	if l.verdict.ByOutsider && l.merges() && !l.policy.MergeAnyFork && !byPerson && l.approval.Forced() == nil {
		return l.heldFor(Maintainer, reason.HeldForWriter)
	}
	return nil
}

func (l lander) holdForPeople() *Step {
	p, v := l.pull, l.verdict
	lacking := p.BaseRules.Approvals - len(v.WriterApprovals)
	outside := slices.ContainsFunc(l.policy.Reviewers, func(r policy.Reviewer) bool { return r.Route == policy.ByChannel })
	open := where(p.Threads, func(t pr.Thread) bool { return !t.Resolved })
	unsigned := slices.IndexFunc(p.Commits, func(c pr.Commit) bool { return !c.Signed })
	var asked []string
	for _, r := range where(p.Awaited, func(r pr.Reviewer) bool { return !r.Account.App && r != pr.Reviewer{} }) {
		asked = append(asked, cmp.Or(r.Team, r.Account.String()))
	}
	switch {
	case p.Decision != pr.DecisionApproved && lacking > 0:
		return l.heldFor(Reviewer, reason.HeldForApprovals.Counting(lacking), asked...)
	case p.Decision != pr.DecisionApproved && p.Decision != "":
		return l.heldFor(Reviewer, reason.HeldForCertainApprovals.For(asked...), asked...)
	case outside && lacking > 0:
		return l.heldFor(Reviewer, reason.HeldForFormalApproval)
	case p.BaseRules.ResolvedThreads && len(open) > 0:
		var threads []string
		for _, t := range open {
			threads = append(threads, string(t.ID))
		}
		return l.heldOver(threads, Maintainer, reason.HeldForThreads.Counting(len(open)).Quoting(open[0].Path).Linking(open[0].Comments[0].URL))
	case p.BaseRules.Signatures && unsigned >= 0 && p.MergeState == pr.Blocked && p.Status == pr.StatusSuccess:
		return l.heldFor(Author, reason.HeldForSignatures.Of(p.Commits[unsigned].SHA))
	}
	return nil
}

func (l lander) holdForChecks() *Step {
	if gates := l.verdict.CI.MergeGates; len(gates) > 0 {
		// Such a check usually waits for a person.
		return l.heldFor(Maintainer, about(reason.HeldForGate, gates))
	}
	if app, until := l.pendingApp(); l.now.Before(until) && l.merges() {
		return l.wait(l.outcome, reason.HeldForApp.For(app).Because(l.how), timer(until))
	}
	return nil
}

// pendingApp names an app whose review is under way, and until when that holds the merge.
func (l lander) pendingApp() (name string, until time.Time) {
	pending := func(who string, ends time.Time) {
		if ends.After(until) && l.verdict.Orders.Waivers[who] == nil {
			name, until = who, ends
		}
	}
	timeout := l.policy.OtherAppTimeout
	if i := slices.IndexFunc(l.policy.Reviewers, func(r policy.Reviewer) bool { return !r.Human() }); i >= 0 {
		timeout = l.policy.Reviewers[i].Timeout
	}
	for _, awaited := range where(l.pull.Awaited, func(r pr.Reviewer) bool { return r.Account.App }) {
		who, asked := awaited.Account.String(), pr.Sooner(l.record.HeadSince, l.head.SeenAt)
		for _, e := range l.pull.Events {
			if e.Kind == pr.ReviewRequested && e.Reviewer.Is(awaited) {
				asked = e.At
			}
		}
		if r := verdict.ReviewerCalled(l.policy, who); r != nil {
			who = r.Name
		}
		pending(who, asked.Add(timeout))
	}
	for _, s := range l.verdict.Standings {
		if !s.Optional || !s.GaveUp {
			pending(s.Name, s.WorkEnds)
		}
	}
	return name, until
}

func (l lander) holdForNeighbours() *Step {
	switch around := l.facts.Neighbours; {
	case l.pull.Base == l.pull.Repository.DefaultBranch:
		// Nothing lies below the default branch.
	case around == nil:
		return need(Need{Topic: NeedNeighbours})
	case len(around.Below) > 0:
		return l.heldFor(Maintainer, reason.HeldForPullBelow.Counting(around.Below[0]))
	case around.Ended != 0 && l.approval.Forced() == nil:
		return l.heldFor(Maintainer, reason.HeldForNewBase.Counting(around.Ended))
	case around.StackPosition > 1:
		return l.heldFor(Maintainer, reason.HeldForStack)
	}
	return nil
}

func (l lander) holdForGitHub() *Step {
	p := l.pull
	switch postponed := l.head.Landing.Postponed; {
	case !l.merges():
		return l.holdInMergeBox(p.MergeState)
	case p.MergeState == pr.Behind && !p.QueueInUse:
		return l.catchUp()
	case p.Status != pr.StatusSuccess && !l.facts.succeeded(l.keyed(success(l.approval, l.outcome), p.Head).Key()):
		// Our own status may be among the branch's rules. Like any hold, this one sets it if it can.
		return l.heldFor(GitHub, reason.HeldForStatus)
	case postponed != nil && l.now.Before(postponed.Until):
		why := reason.HeldForRetry.Quoting(postponed.Reason).Because(l.how)
		step := l.wait(l.outcome, why, deadline(GitHub, postponed.Since.Add(l.policy.CITimeout), l.stopFor([]string{postponed.Reason}, l.outcome, why)))
		if step.wake = postponed.Until; !step.person {
			step.rearmAt = step.wake
		}
		return step
	case p.Mergeable != pr.NoConflict:
		step := l.heldForAMoment(reason.HeldForMergeability)
		step.askMergeability = true
		return step
	case !p.Fork && p.BranchTip != p.Head:
		return l.heldForAMoment(reason.HeldForBranch)
	case p.MergeState != pr.Blocked || p.QueueInUse || l.record.Actor.Is(p.Viewer):
		return l.holdInMergeBox(p.MergeState)
	case l.facts.MergeBox == nil:
		// What the rules allow depends on who asks.
		return need(Need{Topic: NeedMergeBox})
	}
	return l.holdInMergeBox(*l.facts.MergeBox)
}

// holdInMergeBox returns the hold that only GitHub's own summary of the rules shows.
func (l lander) holdInMergeBox(box pr.MergeState) *Step {
	switch {
	case l.pull.QueueInUse:
	case box == pr.Behind && !l.merges():
		return l.heldFor(Author, reason.HeldForUpdate)
	case box == pr.Behind:
		return l.catchUp()
	case box == pr.Blocked && !l.merges():
		step := l.heldFor(GitHub, reason.HeldByRules)
		step.settling = l.facts.succeeded(l.keyed(success(l.approval, l.outcome), l.pull.Head).Key())
		return step
	case box == pr.Blocked:
		// The box also lags behind a new status.
		return l.polling(l.heldFor(GitHub, reason.HeldByRules))
	}
	return nil
}
