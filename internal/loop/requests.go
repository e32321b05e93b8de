package loop

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// trackRequests confirms the requests that we sent, and adopts those that others made on this head.
func (d *decider) trackRequests() {
	for i := range d.policy.Reviewers {
		s := d.sit(&d.policy.Reviewers[i])
		switch s.Route {
		case ByComment:
			d.trackTriggers(s)
		case ByReviewRequest:
			d.trackReviewRequests(s)
		case ByChannel:
			d.trackSending(s)
		}
		if a := s.record.Asking; a != nil && a.Epoch != d.head.Epoch && !d.now.Before(d.intent(a.Key).At.Add(patience)) {
			s.record.Asking = nil
		}
	}
}

func (d *decider) trackTriggers(s *seat) {
	for _, trigger := range d.conversation().triggers {
		if trigger.ID <= s.record.Trigger || !s.triggeredBy(trigger.Body) {
			continue
		}
		asking := s.record.Asking
		ours := asking != nil && trigger.ID > asking.After
		onHead := trigger.At.After(d.head.SeenAt) || (s.turn.Request != nil && trigger.At.Equal(d.head.SeenAt))
		if (!ours && !onHead) || !d.trusts(trigger) {
			continue
		}
		s.record.Trigger = trigger.ID
		request := Request{Mark: Mark{trigger.At, trigger.ID}, URL: trigger.URL}
		if ours {
			d.confirm(s, request)
		} else {
			d.open(s, request, "")
		}
	}
}

func (d *decider) trackReviewRequests(s *seat) {
	var last pr.Event
	for _, e := range d.pull.Events {
		// A token that cannot see a team is shown a request for nobody.
		hidden := s.Target.Team != "" && e.Reviewer == pr.Reviewer{} && s.record.Asking != nil && e.By.Is(d.actor())
		if e.Kind == pr.ReviewRequested && (hidden || sameReviewer(e.Reviewer, s.Target)) {
			last = e
		}
	}
	known := later(d.head.SeenAt, d.head.Floor)
	if s.turn.Request != nil {
		known = s.turn.Request.At
	}
	request := Request{Mark: Mark{At: last.At}, URL: d.pull.URL}
	switch asking := s.record.Asking; {
	case asking != nil && !last.At.Before(asking.At) && (last.At.After(known) || s.turn.Request == nil):
		d.confirm(s, request)
	case asking != nil && d.awaited(s.Reviewer):
		request.At = asking.At
		d.confirm(s, request)
	case asking == nil && last.At.After(known) && d.counts(pr.Post{Author: last.By, At: last.At}, review.OnReview):
		d.open(s, request, "")
	}
}

func sameReviewer(a, b pr.Reviewer) bool {
	return a.Account.Is(b.Account) || (a.Team != "" && strings.EqualFold(a.Team, b.Team))
}

func (d *decider) awaited(r *Reviewer) bool {
	return slices.ContainsFunc(d.pull.Awaited, func(each pr.Reviewer) bool { return sameReviewer(each, r.Target) })
}

// confirm ends the wait for our own request to show. One that was made for an earlier head is only counted.
func (d *decider) confirm(s *seat, request Request) {
	asking := s.record.Asking
	s.record.Asking = nil
	d.forget(asking.Key)
	if asking.Epoch != d.head.Epoch {
		d.countRequest(s)
		return
	}
	request.Key = asking.Key
	d.open(s, request, asking.Reason)
}

// open makes a request the current one, with a fresh deadline.
func (d *decider) open(s *seat, request Request, reason Reason) {
	request.Deadline, request.ConfirmedAt = request.At.Add(s.Timeout), d.now
	request.Stale = d.approvalsBefore(s, request.Mark)
	t := s.turn
	if t.First.At.IsZero() {
		t.First = request.Mark
	}
	if t.Request == nil || !t.Request.Unasked || t.Request.Answered {
		t.Passes++
	}
	t.Request, t.Again, t.Stop = &request, false, nil
	if reason != "" {
		put(&t.Asked, reason, t.Asked[reason]+1)
	}
	if !request.Unasked {
		d.countRequest(s)
	}
}

func (d *decider) countRequest(s *seat) {
	s.record.Requests++
	entry(&d.state.Tallies, s.Name).Asked++
}

// approvalsBefore lists the comments that already approve. An edit moves a
// comment into the window, and these must not come with it.
func (d *decider) approvalsBefore(s *seat, m Mark) []int64 {
	var ids []int64
	for _, r := range d.conversation().responses {
		if r.surface == review.OnComment && !r.follows(m) && d.voices(s, r.Author) && d.approves(r) {
			ids = append(ids, r.ID)
		}
	}
	return newest(ids, keptKeys)
}

// voices reports whether an account's words would be this reviewer's answer, provided that they count.
func (d *decider) voices(s *seat, who pr.Account) bool {
	if s.named() {
		return d.speaksFor(s.Reviewer, who)
	}
	return !d.isMereAuthor(who)
}

// guard refuses to put a trigger on top of one that is unanswered and that we cannot tie to a head.
func (d *decider) guard(s *seat) *ruling {
	for _, trigger := range slices.Backward(d.conversation().triggers) {
		lapses := trigger.At.Add(s.Timeout)
		if trigger.ID <= s.record.Trigger || d.now.After(lapses) || trigger.At.Before(d.head.Floor) {
			return nil
		}
		if !s.triggeredBy(trigger.Body) || !d.trusts(trigger) {
			continue
		}
		outcome, why := GuardBlocked, "has no answer yet"
		for _, r := range d.conversation().responses {
			if r.when().Before(trigger.At) || !d.voices(s, r.Author) || !d.counts(r.Post, r.surface) || !d.saysSomething(r) {
				continue
			}
			if r.follows(Mark{trigger.At, trigger.ID}) {
				return nil
			}
			if r.surface != review.OnComment {
				outcome, why = GuardUncertain, "shares its second with the only reply, which may be older"
			}
		}
		return going(outcome, "Not asking %s yet: an earlier request by %s %s.", s.title(), code(trigger.Author.String()), why).by(lapses.Add(time.Second))
	}
	return nil
}

func (d *decider) saysSomething(r *response) bool {
	return r.formal == pr.Approved || r.formal == pr.ChangesRequested || d.read(r).Label != review.Boilerplate
}
