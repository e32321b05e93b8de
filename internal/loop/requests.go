package loop

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// This file keeps track of the requests for a review.

func (a *advancer) reviewerState(name string) *state.Reviewer { return entry(&a.state.Reviewers, name) }

func (a *advancer) headReview(name string) *state.HeadReview { return entry(&a.head.Reviews, name) }

// followRequests confirms the requests that we sent, and adopts those that others made on this head.
func (a *advancer) followRequests() {
	for _, r := range a.record.Panel.All() {
		kept := a.reviewerState(r.Name)
		a.headReview(r.Name)
		if kept.Asking != nil && a.facts.failure(kept.Asking.Key) != nil {
			kept.Asking = nil
		}
		switch r.Route {
		case policy.ByComment:
			a.followTriggers(&r)
		case policy.ByReviewRequest:
			a.followReviewRequests(&r)
		case policy.ByChannel:
			a.followSending(&r)
		}
		if old := kept.Asking; old != nil && old.Epoch != a.head.Epoch && !a.now.Before(a.intent(old.Key).At.Add(resendAfter)) {
			kept.Asking = nil
		}
	}
	a.readMail()
}

// requestsTo returns the requests to a reviewer that were made in one way.
func (s *Situation) requestsTo(name string, medium evidence.Medium) []*evidence.Event {
	return where(s.record.Of(evidence.Request), func(e *evidence.Event) bool { return e.Source.Medium == medium && slices.Contains(e.Asks, name) })
}

func (a *advancer) followTriggers(r *policy.Reviewer) {
	kept, asked := a.reviewerState(r.Name), a.headReview(r.Name)
	for _, trigger := range a.requestsTo(r.Name, evidence.InPost) {
		at := trigger.At
		// An old comment that was edited into a trigger has an old ID.
		edited := asked.Request != nil && at.At.After(asked.Request.At) && at.Comment != asked.Request.Comment
		ours := kept.Asking != nil && at.Comment > kept.Asking.After
		onHead := at.At.After(a.head.SeenAt) || (asked.Request != nil && at.At.Equal(a.head.SeenAt))
		if (at.Comment <= kept.Trigger && !edited) || (!ours && !onHead) {
			continue
		}
		kept.Trigger = max(kept.Trigger, at.Comment)
		if request := (state.Request{Position: at, URL: trigger.Source.URL}); ours {
			a.confirm(r, request)
		} else {
			a.open(r, request, "")
		}
	}
	// A reviewer who is asked by a comment may also heed GitHub's own button.
	if requests := a.requestsTo(r.Name, evidence.InTimeline); len(requests) > 0 && kept.Asking == nil {
		a.followReviewRequests(r)
	}
}

func (a *advancer) followReviewRequests(r *policy.Reviewer) {
	kept, asked := a.reviewerState(r.Name), a.headReview(r.Name)
	request := state.Request{URL: a.pull.URL}
	if requests := a.requestsTo(r.Name, evidence.InTimeline); len(requests) > 0 {
		request.At = requests[len(requests)-1].At.At
	}
	known := pr.Later(a.head.SeenAt, a.head.VoidUntil)
	if asked.Request != nil {
		known = asked.Request.At
	}
	switch asking := kept.Asking; {
	case asking != nil && !request.At.Before(asking.At) && (request.At.After(known) || asked.Request == nil):
		a.confirm(r, request)
	case asking != nil && a.awaited(r):
		request.At = asking.At
		a.confirm(r, request)
	case asking == nil && request.At.After(known):
		a.open(r, request, "")
	}
}

func (s *Situation) awaited(r *policy.Reviewer) bool {
	return slices.ContainsFunc(s.pull.Awaited, r.Target.Is)
}

// confirm ends the wait for our own request to show. One that was made for an earlier head is only counted.
func (a *advancer) confirm(r *policy.Reviewer, request state.Request) {
	kept := a.reviewerState(r.Name)
	asking := kept.Asking
	kept.Asking = nil
	a.forget(asking.Key)
	if asking.Epoch != a.head.Epoch {
		a.countRequest(r.Name)
		return
	}
	request.Key = asking.Key
	a.open(r, request, asking.Purpose)
}

// open makes a request the current one, with a fresh deadline.
func (a *advancer) open(r *policy.Reviewer, request state.Request, purpose state.Purpose) {
	request.Deadline, request.ConfirmedAt = request.At.Add(r.Timeout), a.now
	t := a.headReview(r.Name)
	if t.First.At.IsZero() {
		t.First = request.Position
	}
	if t.Request == nil || !t.Request.Unasked || t.Request.Answered {
		t.Passes++
	}
	t.Request, t.Again, t.Stop = &request, false, nil
	if purpose != "" {
		put(&t.Asked, purpose, t.Asked[purpose]+1)
	}
	if !request.Unasked {
		a.countRequest(r.Name)
	}
}

func (a *advancer) countRequest(name string) {
	a.reviewerState(name).Requests++
	entry(&a.state.Tallies, name).Asked++
}

// noteStandings times each reviewer's first answer, and gives one who began unasked the usual deadline.
func (a *advancer) noteStandings() {
	for _, s := range a.verdict.Standings {
		asked := a.headReview(s.Name)
		if s.Stance == verdict.Approving {
			if asked.Again = false; s.Request != nil && s.Basis.At.At.After(s.Request.Deadline) {
				asked.ApprovedLate = s.Basis.At.At
			}
		}
		if request := asked.Request; request != nil && s.First != nil && !request.Answered {
			request.Answered = true
			if tally := entry(&a.state.Tallies, s.Name); !request.Unasked && s.First.Kind != evidence.Outage {
				waited := s.First.At.At.Sub(request.At)
				if s.First.Source.Medium == evidence.InChannel {
					waited = max(waited, request.ConfirmedAt.Sub(request.At))
				}
				tally.Waits = newest(append(tally.Waits, int(max(0, waited.Seconds()))), keptWaits)
			}
		}
		if s.Stance == verdict.AtWork && asked.Request == nil && !asked.Again && a.reviewerState(s.Name).Asking == nil && a.reviewIsWanted(s) {
			url := a.pull.URL
			if s.Basis != nil {
				url = s.Basis.Source.URL
			}
			a.open(s.Reviewer, state.Request{Position: evidence.Position{At: a.now}, URL: url, Unasked: true}, "")
		}
	}
}

// reviewIsWanted reports whether the loop has come as far as this reviewer, so that its time should run.
func (a *advancer) reviewIsWanted(s *verdict.Standing) bool {
	p := planner{a.Situation}
	return a.state.Broken == nil && a.state.PausedBy == "" && !a.head.Conflict && a.verdict.CI.Green() &&
		((p.isNeeded(s) && !p.workComesFirst()) || (!s.Human() && p.workComesFirst()))
}
