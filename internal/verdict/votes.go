package verdict

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file decides whether an approval counts for a reviewer on this head.

// Uncounted is why an approval does not count.
type Uncounted string

// The reasons. They are tested in this order.
const (
	NotAReviewer  Uncounted = "not-a-reviewer"
	TakenBack     Uncounted = "taken-back"
	Superseded    Uncounted = "superseded"
	OtherCommit   Uncounted = "other-commit"
	OutsideWindow Uncounted = "outside-window"
)

// weigh returns from when an approval counts for a reviewer, which is zero for at once, or else why it does not count.
func (j *judge) weigh(s *Standing, e, request *evidence.Event) (time.Time, Uncounted) {
	switch at, counts := j.counts(s, e, request); {
	case !s.MayApprove(e.By):
		return at, NotAReviewer
	case !j.stillStands(e):
		return at, TakenBack
	case j.superseded(s, e, request):
		return at, Superseded
	case !j.isForHead(e) && e.Source.Medium != evidence.InChannel:
		return at, OtherCommit
	case !counts:
		return at, OutsideWindow
	default:
		return at, ""
	}
}

// uncounted returns why each approval that counts for no reviewer does not.
func (j *judge) uncounted(standings []*Standing) map[*evidence.Event]Uncounted {
	all := map[*evidence.Event]Uncounted{}
	for _, e := range j.record.Of(evidence.Approve) {
		all[e] = NotAReviewer
		for _, s := range standings {
			if _, why := j.weigh(s, e, j.lastRequest(s)); why == "" || s.Basis == e {
				delete(all, e)
				break
			} else if why != NotAReviewer {
				all[e] = why
			}
		}
	}
	return all
}

// approvalOf returns the approval that counts soonest, and from when. That time is zero if it counts at once.
func (j *judge) approvalOf(s *Standing, h heard) (approval *evidence.Event, countsAt time.Time) {
	request := j.lastRequest(s)
	var earlier []*evidence.Event
	for _, e := range j.record.Of(evidence.Approve) {
		switch at, why := j.weigh(s, e, request); {
		case why == OtherCommit:
			earlier = append(earlier, e)
		case why != "":
		case at.IsZero():
			return e, at
		case approval == nil && !outweighed(e, h):
			approval, countsAt = e, at
		}
	}
	if approval != nil || (h.last != nil && stanceOf(h.last) == HasFindings) {
		return approval, countsAt
	}
	for _, e := range slices.Backward(earlier) {
		at, counted := j.countedThen(s, e, request)
		if !counted {
			continue
		}
		if from, ok := j.carried(e); ok && !j.pull.Now.Before(at) {
			s.CarriedFrom = from
			return e, time.Time{}
		}
	}
	return nil, time.Time{}
}

// outweighed reports whether an approval is a reaction, which has no words with which to take findings back.
// If an outage follows it, it was for an earlier request.
func outweighed(e *evidence.Event, h heard) bool {
	return e.Source.Medium == evidence.InReaction && h.last != nil && (stanceOf(h.last) == HasFindings || (stanceOf(h.last) == Down && h.last.After(e)))
}

// lastRequest returns the latest request to a reviewer that the record shows, on any head, or nil.
func (j *judge) lastRequest(s *Standing) *evidence.Event {
	for _, e := range slices.Backward(j.requests) {
		if slices.Contains(e.Asks, s.Name) {
			return e
		}
	}
	return nil
}

// superseded reports whether the reviewer has been asked again since an approval.
func (j *judge) superseded(s *Standing, e, request *evidence.Event) bool {
	if e.Source.Medium == evidence.InChannel {
		return false
	}
	return (request != nil && !e.After(request)) || (s.Request != nil && !s.Request.Unasked && !e.At.After(s.Request.Position))
}

// isOpen reports whether the record's latest request is about this head, and is the one that we take to be open.
func (j *judge) isOpen(s *Standing, request *evidence.Event) bool {
	return request != nil && s.Request != nil && !s.Request.Unasked && !request.At.After(s.Request.Position) &&
		request.Commits.Are(j.pull.Head) && !request.At.At.Before(j.floor)
}

// isFirm reports whether an approval is formal or a preset's verdict, and names its commit. It counts at once and also late.
func isFirm(e *evidence.Event) bool {
	return e.Commits.Named && (e.Formal || (e.By.Preset != nil && e.Reading.Verdict))
}

// counts reports whether an approval of this head counts, and from when.
func (j *judge) counts(s *Standing, e, request *evidence.Event) (time.Time, bool) {
	switch open := j.isOpen(s, request); {
	case e.Source.Medium == evidence.InChannel:
		return time.Time{}, s.Request != nil && e.Commits.Are(j.pull.Head)
	case isFirm(e):
		// A formal review's commit can move, so unasked it also needs the time to be right.
		return time.Time{}, open || (s.Named() && (!e.Formal || j.sinceHead(e)))
	case open:
		return pr.Later(request.At.At, s.Request.At).Add(TextApprovalDelay), e.CameBy(pr.Sooner(s.Request.Deadline, request.At.At.Add(s.Timeout)))
	case s.Request == nil || !s.Request.Unasked || !s.Named() || e.At.At.Before(s.Request.At) || !e.CameBy(s.Request.Deadline):
		return time.Time{}, false
	}
	// We found it at work. The record must give it a reason to have been.
	unprompted := s.Preset != nil || s.Target.Account.Is(j.pull.Author)
	return pr.Later(s.Request.At, j.record.HeadSince).Add(TextApprovalDelay), j.sinceHead(e) && (unprompted || j.wasOpenOnHead(s, request))
}

// wasOpenOnHead reports whether a request was still unanswered when this head came.
func (j *judge) wasOpenOnHead(s *Standing, request *evidence.Event) bool {
	return request != nil && !slices.ContainsFunc(j.events, func(e *evidence.Event) bool {
		return e.Source.Surface == review.OnReview && s.IsAnsweredBy(e.By) && e.After(request) && !e.Commits.MayBe(j.pull.Head) && !j.sinceHead(e)
	})
}
