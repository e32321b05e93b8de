package verdict

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
)

// This file says whether a bot's review is under way, whatever its stance and whether or not it was asked.
// Where that is unsure it is, since the wait ends with the timeout.

// workEnds returns when a preset's time for the review that it shows to be under way is up, or the zero time if there is none.
// A review of an earlier head counts until then, since its findings would too.
func (j *judge) workEnds(s *Standing) (last time.Time) {
	for _, sign := range j.signsOf(s) {
		if slices.ContainsFunc(j.events, func(e *evidence.Event) bool { return s.IsAnsweredBy(e.By) && j.finishes(s, e, sign) }) {
			continue
		}
		if sign.Commits.MayBe(j.pull.Head) {
			last = pr.Later(last, s.timeoutOf(sign.At))
		} else if ends := sign.At.At.Add(s.Timeout); j.pull.Now.Before(ends) {
			last = pr.Later(last, ends)
		}
	}
	return last
}

// signsOf returns a preset's signs of work, each with a date.
func (j *judge) signsOf(s *Standing) []evidence.Sign {
	var signs []evidence.Sign
	for _, sign := range j.record.Signs {
		if sign.At.At.IsZero() {
			sign.At.At = pr.Sooner(j.memory.Queued[s.Name], j.pull.Now)
		}
		if s.Preset != nil && s.IsAnsweredBy(sign.By) {
			signs = append(signs, sign)
		}
	}
	if began, seen := j.memory.LeftRunning[s.Name]; seen {
		// Its end will not show, as a placeholder's does not.
		signs = append(signs, evidence.Sign{Medium: evidence.InPost, At: evidence.Position{At: began}})
	}
	return signs
}

// finishes reports whether a bot's event surely ends the review that a sign shows. Its threads and its talk
// can come at any point, and what names no commit may be late for an earlier review.
func (j *judge) finishes(s *Standing, e *evidence.Event, sign evidence.Sign) bool {
	switch {
	case !e.Kind.IsStatement(), e.Kind == evidence.Working, e.Source.Thread != nil, sign.At.After(e.At):
		return false
	case !e.Commits.MayBe(j.pull.Head) && (sign.Commits.MayBe(j.pull.Head) || !sign.Commits.MayBe(e.Commits.Newest)):
		return false
	case sign.Medium == evidence.InCheck:
		return isFirm(e) && e.Source.Medium == evidence.InPost
	case isFirm(e), e.Commits.Named && e.Source.Review != 0 && e.Text != "":
		return true
	case e.Kind == evidence.Approve:
		countsAt, uncounted := j.weigh(s, e, j.lastRequest(s))
		return uncounted == "" && !j.pull.Now.Before(countsAt)
	}
	// A placeholder stays for ever, unlike a reaction or a running check.
	askedAgain := slices.ContainsFunc(j.requests, func(request *evidence.Event) bool {
		return slices.Contains(request.Asks, s.Name) && request.At.After(sign.At) && e.After(request)
	})
	return sign.Medium == evidence.InPost && (e.Reading.Verdict || (!askedAgain && (e.Kind == evidence.Outage || e.Kind == evidence.Refusal)))
}

// timeoutOf returns when the time for a review that began at some point is up: with the request, unless that had been answered or had run out.
func (s *Standing) timeoutOf(began evidence.Position) time.Time {
	if s.Request == nil || began.At.After(s.Request.Deadline) || (s.First != nil && began.After(s.First.At)) {
		return began.At.Add(s.Timeout)
	}
	return s.Request.At.Add(s.Timeout)
}
