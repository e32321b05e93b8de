package loop

import (
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// reviewer is one of the panel as the plan sees it: its standing, and what the state keeps of it.
type reviewer struct {
	*verdict.Standing
	// stance is the standing's, but for what only the loop knows, such as a retry.
	stance verdict.Stance
	kept   *state.Reviewer
	onHead *state.HeadReview
}

func (s *Situation) reviewers() []reviewer {
	var all []reviewer
	for _, standing := range s.verdict.Standings {
		r := reviewer{standing, standing.Stance, s.state.Reviewers[standing.Name], s.head.Reviews[standing.Name]}
		awaited := s.awaited(r.Reviewer)
		switch {
		case r.stance == verdict.Approving, r.stance == verdict.Waived:
		case r.onHead.Again, s.answerIsOutdated(r):
			r.stance = verdict.NotAsked
		case r.stance != verdict.Vague:
		case r.Basis.At.At.After(r.Request.Deadline), awaited && s.now.After(r.Request.Deadline):
			r.stance = verdict.Overdue
		case awaited:
			r.stance = verdict.Silent
		}
		all = append(all, r)
	}
	return all
}

// naming returns a reason about this reviewer, who has no name if anyone may answer.
func (r reviewer) naming(why reason.Reason) reason.Reason {
	if r.Basis != nil {
		why = why.Linking(r.Basis.Source.URL)
	}
	if r.Named() {
		return why.For(r.Name)
	}
	return why
}

// requestAsCause makes a stop over a reviewer's answer a new one for each request.
func (r reviewer) requestAsCause() []string {
	if r.onHead.Request == nil {
		return []string{"not asked"}
	}
	return []string{stamp(r.onHead.Request.At)}
}

func (r reviewer) outstanding() bool { return r.stance == verdict.Silent || r.stance == verdict.AtWork }

// isNeeded reports whether the approval waits for a reviewer now, as it does for one whose blocker is remembered or may be a mere report.
// A final reviewer is needed only when nothing is left but what their own review would settle.
func (p planner) isNeeded(s *verdict.Standing) bool {
	v := p.verdict
	if v.Any(func(f *verdict.Finding) bool {
		return (f.Raised.Source.Medium == evidence.InMemory || f.Raised.MayBeReport) && f.Reviewer == s.Name && f.Blocks()
	}) {
		return true
	} else if v.Orders.Merge != nil {
		return false
	}
	lacking := slices.ContainsFunc(v.Lacking, func(group []string) bool { return slices.Contains(group, s.Name) })
	if !v.Quorum || !lacking {
		return !v.Quorum && !s.Final
	}
	othersBlock := v.Any(func(f *verdict.Finding) bool {
		return f.Blocks() && (!p.isFinal(f.Raised.By) || (f.NeedsFix() && (f.OnHead || p.fixable(f))))
	}) || slices.ContainsFunc(v.ChangeRequests, func(e *evidence.Event) bool { return !p.isFinal(e.By) })
	return !othersBlock && len(v.OpenNits()) == 0
}

func (p planner) isFinal(by *evidence.Author) bool {
	return slices.ContainsFunc(p.record.Panel.Groups, func(group []string) bool {
		return slices.ContainsFunc(group, func(name string) bool { return slices.Contains(by.Reviewers, name) })
	})
}

// askReviewers asks the first reviewer who is due and can be asked.
func (p planner) askReviewers() *Step {
	if p.workComesFirst() {
		return nil
	}
	if p.head.Stop != nil && p.verdict.Any((*verdict.Finding).Blocks) && !p.verdict.Quorum && p.verdict.Orders.Merge == nil {
		return p.stopped(p.head.Stop)
	}
	due := where(p.reviewers(), func(r reviewer) bool { purpose, _ := p.due(r); return purpose != "" })
	for _, r := range due {
		// With one of a full quorum unable to answer, the others' reviews would be spent in vain.
		if unfit := p.unfit(r); unfit != nil && ((!p.policy.AnyQuorum && !r.Optional) || len(unfit.needs) > 0) {
			return unfit
		}
	}
	for _, r := range due {
		if step := p.nextFor(r); step.effect != nil || len(step.needs) > 0 {
			return step
		}
	}
	return p.askRequesters()
}

// nextFor returns the request that a reviewer is due, or what holds it, or nil.
func (p planner) nextFor(r reviewer) *Step {
	purpose, held := p.due(r)
	if purpose == "" || p.workComesFirst() {
		return held
	} else if unfit := p.unfit(r); unfit != nil {
		return unfit
	}
	return p.ask(r, purpose)
}

// due says why a reviewer should be asked now. Otherwise it may say what holds the reviewer.
func (p planner) due(r reviewer) (state.Purpose, *Step) {
	unheard := p.verdict.Any(func(f *verdict.Finding) bool { return f.Contested() && f.Reviewer == r.Name && r.askedBefore(f.Answer) })
	halted := p.halted(r)
	switch {
	case r.stance == verdict.Waived:
	case halted != nil && p.isNeeded(r.Standing):
		return "", halted
	case unheard && !r.outstanding() && halted == nil && (r.stance != verdict.NotAsked || !r.Final):
		return state.Rebut, nil
	case !p.isNeeded(r.Standing):
	case r.stance == verdict.NotAsked:
		return state.FirstReview, nil
	case p.answeredWithHold(r):
	case r.stance == verdict.Delayed:
		return "", p.wait(WaitingReview, reason.WordsDelayed.Linking(r.Basis.Source.URL), timer(r.CountsAt))
	case r.stance == verdict.HasFindings && !p.verdict.Any((*verdict.Finding).NeedsFix):
		return p.dueAsSettled(r)
	case r.stance == verdict.Vague:
		return p.dueToClarify(r)
	case r.stance == verdict.Refusing && r.Preset.SecondCommand != "" && r.onHead.Asked[state.AfterRefusal] == 0:
		return state.AfterRefusal, nil
	case r.stance == verdict.Refusing:
		return "", p.declined(r)
	case r.stance == verdict.Down:
		return p.dueAfterOutage(r)
	case r.stance == verdict.Overdue && r.onHead.Asked[state.AfterSilence] < p.policy.ReviewRetries:
		return state.AfterSilence, nil
	case r.stance == verdict.Overdue:
		return "", p.timedOut(r)
	}
	return "", nil
}

// answeredWithHold reports whether a reviewer has said not to merge since it was asked, so that it is theirs to go on.
func (p planner) answeredWithHold(r reviewer) bool {
	return r.Request != nil && p.verdict.Any(func(f *verdict.Finding) bool {
		return f.IsHold() && f.Open() && r.IsAnsweredBy(f.Raised.By) && f.Raised.At.After(r.Request.Position)
	})
}

// askedBefore reports whether the present request came before an answer. A rebuttal in the answer's second came after it.
func (r reviewer) askedBefore(answer *evidence.Event) bool {
	request, at := r.onHead.Request, answer.At.At
	if request == nil {
		// It gave its verdict unasked.
		return r.stance == verdict.Approving && r.Basis.At.At.Before(at)
	}
	return request.At.Before(at) || (request.At.Equal(at) && (r.onHead.Asked[state.Rebut] == 0 || answer.Source.Medium == evidence.InChannel))
}

// dueAsSettled asks again, unless that keeps bringing back what a maintainer has dismissed.
func (p planner) dueAsSettled(r reviewer) (state.Purpose, *Step) {
	const enough = 2
	repeats := p.verdict.Any(func(f *verdict.Finding) bool {
		return f.ClosedBy == verdict.Dismissed && f.Reviewer == r.Name && !f.Raised.At.At.Before(r.Request.At)
	})
	if repeats && r.onHead.Asked[state.AfterSettled] >= enough {
		return "", p.stop(AwaitingDecision, r.naming(reason.RepeatsDismissed), r.Name)
	}
	return state.AfterSettled, nil
}

func (p planner) dueToClarify(r reviewer) (state.Purpose, *Step) {
	switch from := r.Request.At.Add(verdict.TextApprovalDelay); {
	case p.now.Before(from):
		return "", p.wait(WaitingReview, r.naming(reason.AboutToClarify), timer(from))
	case r.Preset != nil && r.onHead.Asked[state.Clarify] > 0:
		return "", p.stopFor(r.requestAsCause(), AwaitingDecision, r.naming(reason.StillUnclear), r.Name)
	}
	return state.Clarify, nil
}

// unfit says why asking a reviewer cannot work.
func (p planner) unfit(r reviewer) *Step {
	if r.Route == policy.ByChannel {
		return p.channelUnfit(r.Reviewer)
	}
	team, known := p.facts.Teams[r.Target.Team]
	switch actor := p.record.Actor; {
	case r.Target.Team != "" && !known:
		return need(Need{Topic: evidence.NeedTeam, Name: r.Target.Team})
	case team.Problem != "":
		return p.teamUnreadable(r.Target.Team)
	case r.Preset == nil:
	case r.Preset.Obeys == review.ObeysUsers && actor.App:
		return p.needsSetup(r.naming(reason.NeedsUserToken).And(actor.String()))
	case r.Preset.Obeys == review.ObeysApps && actor.Is(pr.Actions):
		return p.needsSetup(r.naming(reason.NeedsOtherToken))
	}
	return nil
}

func (p planner) teamUnreadable(name string) *Step {
	return p.needsSetup(reason.TeamUnreadable.For(name).Quoting(p.facts.Teams[name].Problem))
}

// ask makes one request, or says what stands in its way.
func (p planner) ask(r reviewer, purpose state.Purpose) *Step {
	step, write := act(WaitingReview, r.naming(reason.Asking)), r.naming(reason.TheRequest)
	key := p.key("ask", r.Name, strconv.Itoa(r.kept.Requests), strconv.Itoa(r.onHead.Passes))
	if earlier := r.kept.Asking; earlier != nil && earlier.Epoch != p.head.Epoch {
		return p.wait(step.outcome, step.reason, timer(p.intent(earlier.Key).At.Add(resendAfter)))
	} else if earlier != nil {
		key = earlier.Key
	} else if obstacle := p.obstacle(r, key); obstacle != nil {
		return obstacle
	}
	switch message := p.requestMessage(r, purpose); r.Route {
	case policy.ByComment:
		command := r.Command
		if r.onHead.Asked[state.AfterRefusal] > 0 || purpose == state.AfterRefusal {
			command = r.Preset.SecondCommand
		}
		step = p.deliver(step, write, Trigger{ID(key), command, message})
	case policy.ByReviewRequest:
		if purpose == state.Clarify && r.Human() {
			marker := evidence.Marker{Kind: evidence.QuestionPost, Key: "question-" + key}
			if posting := p.say(step, Message{Marker: marker, Text: r.naming(reason.QuestionFor).Because(message.Text)}); posting != nil {
				return posting
			}
		}
		step = p.deliver(step, write, RequestReview{ID(key), r.Target})
	case policy.ByChannel:
		step = p.send(step, r, key)
	}
	if step.effect != nil {
		step.asking = &asking{r.Name, purpose}
	}
	return step
}

// obstacle is the budget, wait or guard that comes before a new request.
func (p planner) obstacle(r reviewer, key string) *Step {
	switch settled := p.head.SeenAt.Add(p.policy.SettleTime); {
	case r.onHead.Stop != nil:
		return p.stopped(r.onHead.Stop, r.Name)
	case r.onHead.Passes >= p.policy.MaxPasses && len(p.verdict.ChangeRequests) > 0:
		request := p.verdict.ChangeRequests[0]
		return p.stopFor(r.requestAsCause(), ChangesUnresolved, reason.PassesSpentOnChangeRequest.For(request.By.String()).Counting(r.onHead.Passes).Linking(request.Source.URL))
	case r.onHead.Passes >= p.policy.MaxPasses:
		return p.stopFor(r.requestAsCause(), ReviewTimeout, r.naming(reason.PassesSpent).Counting(r.onHead.Passes), r.Name)
	case r.kept.Requests >= p.policy.MaxReviews:
		return p.exhausted(r.naming(reason.ReviewsSpent).Counting(r.kept.Requests))
	case p.outOfAnswers(r):
		return p.exhausted(r.naming(reason.AnswersSpent).Counting(r.kept.Answers - r.kept.Spent))
	case p.now.Before(settled):
		return p.wait(WaitingReview, r.naming(reason.Settling), timer(settled))
	}
	if refusal := p.guard(r); refusal != nil {
		return refusal
	}
	return p.withinQuota(r, key)
}

// guard refuses to put a trigger on top of one that is unanswered and that we cannot tie to a head.
func (p planner) guard(r reviewer) *Step {
	triggers := p.requestsTo(r.Name, evidence.InPost)
	if len(triggers) == 0 {
		return nil
	}
	trigger := triggers[len(triggers)-1]
	lapses := trigger.At.At.Add(r.Timeout)
	if trigger.At.Comment <= r.kept.Trigger || p.now.After(lapses) || trigger.At.At.Before(p.head.VoidUntil) {
		return nil
	}
	outcome, why := GuardBlocked, reason.GuardBlocked
	for _, e := range p.record.Events {
		answers := e.Kind.IsStatement() && e.Kind != evidence.Notice && e.Kind != evidence.Working && e.Ignored == "" && r.IsAnsweredBy(e.By) && !e.SharesPost(trigger)
		if answers && e.After(trigger) {
			return nil
		} else if answers && !trigger.After(e) {
			outcome, why = GuardUncertain, reason.GuardUncertain
		}
	}
	return p.wait(outcome, r.naming(why).And(trigger.By.String()).Linking(trigger.Source.URL), timer(lapses.Add(time.Second)))
}

// requestMessage is what follows the review command. A plain request has nothing.
func (p planner) requestMessage(r reviewer, purpose state.Purpose) Message {
	var m Message
	switch purpose {
	case state.Clarify:
		m.Text = reason.PleaseClarify
	case state.Rebut:
		m.Text = reason.Rebuttal
		for _, f := range p.verdict.Where(func(f *verdict.Finding) bool { return f.Contested() && f.Reviewer == r.Name }) {
			m.Quotes = append(m.Quotes, Quote{Heading: headingOf(f).Saying(string(f.Action())), URL: f.URL, Text: f.Answer.Text})
		}
	}
	return m
}

func headingOf(f *verdict.Finding) reason.Reason {
	return reason.FindingAt.About(f.ID).In(f.Path, f.Line)
}
