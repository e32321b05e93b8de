package verdict

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
)

// This file says whether a bot's review is under way, whatever its stance and whether or not it was asked.

// signOfWork returns a preset's latest sign that it is at work, unless it has finished since. One that is for an earlier head
// serves until its timeout, since that review's findings would count too.
func (j *judge) signOfWork(s *Standing) *evidence.Event {
	if s.Preset == nil {
		return nil
	}
	said := slices.DeleteFunc(slices.Clone(j.events), func(e *evidence.Event) bool { return !e.Kind.IsStatement() || !s.IsAnsweredBy(e.By) })
	for i, sign := range slices.Backward(said) {
		current := sign.Commits.MayBe(j.pull.Head) || j.pull.Now.Before(sign.At.At.Add(s.Timeout))
		ends := func(e *evidence.Event) bool { return e.MayFollowUp(sign, j.pull.Head) && s.endsWork(e, sign) }
		if sign.Kind == evidence.Working && current && !slices.ContainsFunc(said[i+1:], ends) {
			return sign
		}
	}
	return nil
}

// endsWork reports whether a reviewer's later statement finishes the review that a sign shows.
func (s *Standing) endsWork(e, sign *evidence.Event) bool {
	switch {
	case e.Kind == evidence.Approve:
		// Words that do not count yet may answer an earlier request.
		return s.Stance != Delayed && e.Source.Thread == nil
	case sign.Source.Medium == evidence.InCheck:
		// A check shows its own end.
		return e.Kind == evidence.Outage || e.Kind == evidence.Refusal
	}
	return e.EndsReview()
}

// WorkBegan returns when the review that is under way began: with the request, unless that had been answered or had run out.
func (s *Standing) WorkBegan() time.Time {
	sign := s.Working
	if s.Request == nil || !sign.CameBy(s.Request.Deadline) || (s.First != nil && sign.After(s.First)) {
		return sign.At.At
	}
	return pr.Sooner(sign.At.At, s.Request.At)
}
