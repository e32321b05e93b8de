package verdict

import (
	"reviewloop/internal/evidence"
)

// This file says when a word not to merge has been lifted.

// isLifted reports whether a hold's author has lifted it, and has not gone back on that.
func (j *judge) isLifted(hold *Finding) bool {
	said := j.byAuthor[hold.Raised.By]
	var lift *evidence.Event
	// A dismissal takes back an approval, but not a go-ahead that stands elsewhere.
	released := false
	for _, e := range said {
		switch dismissal := e.Kind == evidence.Dismissed || e.Source.Medium == evidence.InTimeline; {
		case !e.After(hold.Raised), dismissal && released:
		case e.Kind == evidence.Hold:
			// It is a finding of its own.
		case j.lifts(e, hold):
			lift, released = e, released || e.Kind == evidence.Release
		case lift != nil && j.effectOf(e, lift, said) == retracted:
			lift, released = nil, false
		}
	}
	return lift != nil && hold.By.Login != ""
}

// lifts reports whether a later event by a hold's author is a go-ahead for the merge.
func (j *judge) lifts(e *evidence.Event, hold *Finding) bool {
	switch thread := e.Source.Thread; {
	case e.SharesPost(hold.Raised) && !e.Formal:
		return false
	case e.Kind == evidence.Order:
		return e.Command.Verb == evidence.Resume && hold.Raised.Finding.ExplainsPause
	case !e.Kind.IsAssent(), j.approvesPlan(e, hold):
		return false
	case thread != nil:
		// "Go ahead" in another thread is about that thread.
		return thread == hold.Thread()
	case e.Kind != evidence.Approve:
		return true
	}
	// A bot approves by routine, so that lifts only what it would close.
	return !isQualified(e) && !j.cameWithBlocker(e) && (!e.By.IsBot() || j.approvalCloses(e, hold))
}
