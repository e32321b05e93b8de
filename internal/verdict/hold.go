package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
)

// This file says when a word not to merge has been lifted.

// isLifted reports whether a hold's author has lifted it, and has not merely agreed to a plan.
func (j *judge) isLifted(hold *Finding) bool {
	said := slices.DeleteFunc(slices.Clone(j.byAuthor[hold.Raised.By]), func(e *evidence.Event) bool {
		// A bot approves by routine, so that lifts only what it would close.
		return e.Kind.IsAssent() && (j.approvesPlan(e, hold) || (e.Kind == evidence.Approve && e.By.IsBot() && !j.approvalCloses(e, hold)))
	})
	return j.liftedBy(hold.Raised, said) != nil && hold.By.Login != ""
}

// liftedBy returns the go-ahead or approval by which a hold's author has lifted it, or nil.
func (j *judge) liftedBy(hold *evidence.Event, said []*evidence.Event) *evidence.Event {
	var lift *evidence.Event
	// A dismissal takes back an approval, but not a go-ahead that stands elsewhere.
	released := false
	for _, e := range said {
		switch dismissal := e.Kind == evidence.Dismissed || e.Source.Medium == evidence.InTimeline; {
		case dismissal && released:
		case !e.After(hold) || (e.SharesPost(hold) && !e.Formal), e.Kind == evidence.Approve && (isQualified(e) || standsBesideBlocker(e, said)):
		case e.Kind.IsAssent():
			// "Go ahead" in another thread is about that thread.
			if e.Source.Thread == nil || e.Source.Thread == hold.Source.Thread {
				lift, released = e, released || e.Kind == evidence.Release
			}
		case e.Kind == evidence.Order && e.Command.Verb == evidence.Resume && hold.Finding.ExplainsPause:
			lift = e
		case e.Kind == evidence.Hold:
			// It is a finding of its own.
		case lift != nil && j.effectOf(e, lift, said) == retracted:
			lift, released = nil, false
		}
	}
	return lift
}
