package verdict

import (
	"slices"

	"reviewloop/internal/change"
	"reviewloop/internal/evidence"
)

// This file says when a word not to merge has been lifted.

// isLifted reports whether a hold's author has lifted it, and has not gone back on that.
func (j *judge) isLifted(hold *Finding) bool {
	// A further hold is a finding of its own.
	said := slices.DeleteFunc(slices.Clone(j.byAuthor[hold.Raised.By]), func(e *evidence.Event) bool { return e.Kind == evidence.Hold || !e.After(hold.Raised) })
	lifts := slices.DeleteFunc(slices.Clone(said), func(e *evidence.Event) bool { return !j.lifts(e, hold) })
	// A dismissal takes back an approval, but not a go-ahead that stands elsewhere.
	own := slices.DeleteFunc(slices.Clone(said), func(e *evidence.Event) bool {
		return e.Kind == evidence.Dismissed || e.Source.Medium == evidence.InTimeline
	})
	if slices.ContainsFunc(lifts, func(e *evidence.Event) bool { return e.Kind == evidence.Release && j.fateOf(e, own) != retracted }) {
		said = own
	}
	if hold.By.Login == "" || len(lifts) == 0 {
		return false
	}
	last := lifts[len(lifts)-1]
	return j.fateOf(last, slices.DeleteFunc(said, func(e *evidence.Event) bool { return leavesGoAhead(e, last) })) != retracted
}

// leavesGoAhead reports whether later talk, though it may ask something or tell of a fix, does not go back on an outright go-ahead.
func leavesGoAhead(e, goAhead *evidence.Event) bool {
	outright := goAhead.Formal || (goAhead.Reading != nil && goAhead.Reading.Tone.Releases && goAhead.Reading.Tone.OfWhole)
	if !outright || (e.Kind != evidence.Unclear && e.Kind != evidence.Aside) || e.Seconds {
		return false
	}
	tone := e.Reading.Tone
	return !tone.Hesitates && !tone.Retracts && !tone.Broken && !tone.Rejects && (!tone.Insists || tone.Finishes)
}

// lifts reports whether a later event by a hold's author is a go-ahead for the merge.
func (j *judge) lifts(e *evidence.Event, hold *Finding) bool {
	switch thread := e.Source.Thread; {
	case e.SharesPost(hold.Raised) && !e.Formal:
		return false
	case e.Kind == evidence.Order:
		return e.Command.Verb == evidence.Resume && hold.Raised.Finding.ExplainsPause
	case !e.Kind.IsAssent(), e.MayAnswerAnything(), j.approvesPlan(e, hold):
		return false
	case thread != nil:
		// "Go ahead" in another thread is about that thread.
		return thread == hold.Thread() && !j.approvesDroppedChange(e, hold) && !j.mayMeanLaterPoint(e, hold)
	case e.Kind != evidence.Approve:
		return true
	}
	// A bot approves by routine, so that lifts only what it would close.
	return !leavesPointsOpen(e) && !j.cameWithBlocker(e) && (!e.By.IsBot() || j.approvalCloses(e, hold)) && !j.isBackAsHeld(e, hold)
}

// isBackAsHeld reports whether an approval was of other code than the hold, and the head is again what was held.
func (j *judge) isBackAsHeld(approval *evidence.Event, hold *Finding) bool {
	held, approved := hold.Raised.Commits.Newest, approval.Commits.Oldest
	if held == "" || approval.Commits.MayBe(j.pull.Head) || approval.Commits.MayBe(held) {
		return false
	}
	return j.Compare(change.Place{}, held, j.pull.Head) == change.Same && j.Compare(change.Place{}, held, approved) == change.Differs
}
