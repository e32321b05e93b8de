package loop

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// This file waits for the blockers that no fixer can act on.

// awaitBlockers holds the approval for what no fixer can act on.
func (p planner) awaitBlockers() *Step {
	v := p.verdict
	if contested := v.Where((*verdict.Finding).Contested); len(contested) > 0 {
		return p.awaitReply(contested[0])
	}
	open := v.Where((*verdict.Finding).Blocks)
	if i := slices.IndexFunc(open, (*verdict.Finding).IsHold); i >= 0 {
		return p.awaitGoAhead(open[i])
	}
	if len(open) > 0 {
		step := p.wait(WaitingFix, reason.AuthorAnswers.Counting(len(open)).About(open[0].ID).Linking(open[0].URL), turnOf(Author))
		step.todo = p.newTask(state.CauseReview, "", open, nil)
		return step
	}
	if len(v.ChangeRequests) == 0 {
		return nil
	}
	request := v.ChangeRequests[0]
	why := reason.ChangeRequestStands.For(request.By.String()).Linking(request.Source.URL)
	if !request.By.IsHeard() {
		why.Code = reason.ChangeRequestByOutsider.Code
		return p.stop(AwaitingDecision, why, request.Source.URL)
	} else if p.isAuthorsTurn(request) {
		return p.wait(WaitingFix, why, turnOf(Author))
	}
	forgotten := reason.ChangeRequestForgotten.For(request.By.String()).Linking(request.Source.URL)
	overdue := p.stopFor([]string{request.Source.URL}, ChangesUnresolved, forgotten, request.By.String())
	return p.waitFromNowOn(WaitingFix, why, Reviewer, p.timeoutFor(request.By), overdue, mentionable(request.By)...)
}

// awaitGoAhead waits for a hold to be lifted. Only one that a person or the author is known to have placed has no deadline.
func (p planner) awaitGoAhead(hold *verdict.Finding) *Step {
	why := reason.Held.For(hold.By.String()).About(hold.ID).Linking(hold.URL)
	switch by := hold.Raised.By; {
	case !by.IsHeard():
		why.Code = reason.HeldByOutsider.Code
		return p.stop(AwaitingDecision, why, hold.ID)
	case hold.Vague:
		why.Code = reason.PostUnreadable.Code
	case !by.IsBot() || by.Is(p.pull.Author):
		return p.wait(WaitingFix, why, turnOf(Reviewer, hold.By.Login))
	}
	ends := hold.Raised.At.At.Add(p.timeoutFor(hold.Raised.By))
	return p.wait(WaitingFix, why, deadline(Reviewer, ends, p.stop(AwaitingDecision, why, hold.ID)))
}

func mentionable(by *evidence.Author) []string {
	if by.App || by.Login == "" {
		return nil
	}
	return []string{by.Login}
}

// timeoutFor returns how long an account gets to answer.
func (p planner) timeoutFor(by *evidence.Author) time.Duration {
	for _, s := range p.verdict.Standings {
		if s.IsAnsweredBy(by) {
			return s.Timeout
		}
	}
	if by.App {
		return p.policy.OtherAppTimeout
	}
	return policy.PersonTimeout
}

func (p planner) awaitReply(f *verdict.Finding) *Step {
	if p.head.Stop != nil {
		return p.stopped(p.head.Stop)
	}
	asked := f.Answer.At.At
	for _, r := range p.reviewers() {
		if r.Name != f.Reviewer {
			continue
		} else if held := p.nextFor(r); held != nil {
			return held
		} else if r.onHead.Request != nil {
			asked = pr.Later(asked, r.onHead.Request.At)
		}
	}
	name := f.By.String()
	if f.By.Login == "" {
		name = strings.TrimPrefix(f.Reviewer, "@")
	}
	overdue := p.stopFor([]string{f.Answer.Source.URL}, AwaitingDecision, reason.NoReply.For(name).About(f.ID).Linking(f.URL), f.ID)
	ends := asked.Add(p.timeoutFor(f.Raised.By) + time.Second)
	return p.wait(WaitingReview, reason.WaitingForReply.For(name).About(f.ID).Linking(f.URL), deadline(Reviewer, ends, overdue, mentionable(f.Raised.By)...))
}

// requesterPrefix opens the key of a review request to someone who is not of the panel.
const requesterPrefix = "ask-requester"

// askRequesters asks each person whose change request still stands although nothing in it is left to fix, once on a head.
func (p planner) askRequesters() *Step {
	for _, request := range p.verdict.ChangeRequests {
		key, target := p.requesterKey(request), pr.Reviewer{Account: request.By.Account}
		onPanel := slices.ContainsFunc(p.reviewers(), func(r reviewer) bool {
			return slices.Contains(request.By.Reviewers, r.Name) && r.stance != verdict.Approving && (r.Final || !p.verdict.Quorum)
		})
		switch {
		case onPanel, request.By.App, request.By.Login == "", !request.By.IsHeard(), p.isAuthorsTurn(request):
		case slices.ContainsFunc(p.pull.Awaited, target.Is), slices.Contains(p.state.Delivered, key):
		default:
			name := request.By.String()
			if step := p.deliver(act(WaitingReview, reason.Asking.For(name)), reason.TheRequest.For(name), RequestReview{ID(key), target}); step.effect != nil {
				return step
			}
		}
	}
	return nil
}

func (p planner) requesterKey(request *evidence.Event) string {
	return p.key(requesterPrefix, strconv.FormatInt(request.Source.ID, 10))
}

// isAuthorsTurn reports whether a change request has yet to be answered: it has a finding to fix, or no words and no push since.
func (p planner) isAuthorsTurn(request *evidence.Event) bool {
	if !request.Commits.MayBe(p.pull.Head) || !request.By.IsHeard() {
		return false
	}
	own := p.verdict.Where(func(f *verdict.Finding) bool { return f.Raised.By == request.By })
	// It may stand for any finding of its author that no push has dealt with. GitHub does not say when a thread was resolved.
	wordless := !slices.ContainsFunc(own, func(f *verdict.Finding) bool {
		return f.Raised.SharesPost(request) || !slices.Contains([]verdict.Closure{verdict.Fixed, verdict.Changed, verdict.Approved}, f.ClosedBy)
	})
	relented := slices.ContainsFunc(p.record.Events, func(e *evidence.Event) bool {
		givesWay := e.Reading != nil && (e.Reading.Label == review.Approval || e.Reading.Tone.Withdraws || e.Reading.Tone.Agrees)
		return e.By == request.By && (e == request || e.After(request)) && (e.Kind.IsAssent() || givesWay)
	})
	return (wordless && !relented && !p.wasAskedAgain(request)) || slices.ContainsFunc(own, (*verdict.Finding).NeedsFix)
}

// wasAskedAgain reports whether a change request's author has since been asked for a review, or the pull request's author has asked for one in any way.
func (p planner) wasAskedAgain(request *evidence.Event) bool {
	requester := pr.Reviewer{Account: request.By.Account}
	// Where the author is the actor, a request may be our own to another reviewer.
	isAuthor := func(who pr.Account) bool { return who.Is(p.pull.Author) && !who.Is(p.record.Actor) }
	byTimeline := func(e pr.Event) bool {
		return e.Kind == pr.ReviewRequested && e.At.After(request.At.At) && (e.Reviewer.Is(requester) || isAuthor(e.By))
	}
	byCommand := func(e *evidence.Event) bool { return isAuthor(e.By.Account) && e.After(request) }
	return slices.ContainsFunc(p.pull.Awaited, requester.Is) || slices.ContainsFunc(p.pull.Events, byTimeline) || slices.ContainsFunc(p.record.Of(evidence.Request), byCommand)
}
