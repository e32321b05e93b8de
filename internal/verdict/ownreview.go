package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/review"
)

// This file is about an author who is also a reviewer, whose reply in a thread can read both as an answer and as a finding.

// onlyAnswers reports whether what the author seems to raise is their answer to another's finding in that thread.
// It is a finding too if that one was settled by then, or if it calls the change broken under a nit.
func (j *judge) onlyAnswers(f *Finding, all []*Finding, dismissals []dismissal) bool {
	e, said := f.Raised, j.byThread[f.Thread()]
	i := slices.IndexFunc(said, func(answer *evidence.Event) bool {
		return answer.Kind == evidence.Answer && answer.SharesPost(e) && answer.Reading != nil && answer.Reply.Finding == ""
	})
	if i < 0 || f.IsHold() {
		return false
	}
	tone := said[i].Reading.Tone
	return slices.ContainsFunc(all, func(other *Finding) bool {
		switch {
		case other.Thread() != f.Thread(), other.Raised.By == e.By, other.IsHold(), !e.After(other.Raised):
			return false
		case (tone.Acknowledges || tone.Finishes) && !tone.Requests && !tone.Insists && !tone.Broken:
			// It tells of the fix.
			return true
		}
		return !j.maySeemSettled(other, e, dismissals) && (other.Severity == review.Blocker || (!tone.Broken && !tone.Rejects))
	})
}

// maySeemSettled reports whether anything may have put an end to a thread's finding before a reply.
func (j *judge) maySeemSettled(f *Finding, reply *evidence.Event, dismissals []dismissal) bool {
	givesUp := func(word *evidence.Event) bool {
		assents := word.Kind.IsAssent() || (word.Kind.IsStatement() && word.Reading.Tone.Agrees)
		return assents && word.After(f.Raised) && reply.After(word) && (word.Source.Thread == nil || word.Source.Thread == f.Thread())
	}
	dealsWith := func(answer *evidence.Event) bool {
		return reply.After(answer) && (answer.Reply.Action == review.Fixed || answer.Reply.Action == review.Deferred)
	}
	dismisses := func(d dismissal) bool { return d.covers(f) && reply.After(d.order) }
	return f.Thread().Outdated || f.Thread().Resolved || slices.ContainsFunc(j.byAuthor[f.Raised.By], givesUp) ||
		slices.ContainsFunc(j.answersTo(f), dealsWith) || slices.ContainsFunc(dismissals, dismisses)
}
