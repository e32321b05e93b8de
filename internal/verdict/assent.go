package verdict

import (
	"slices"

	"reviewloop/internal/change"
	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file tells a reviewer who gives a finding up from one who only agrees that it will be fixed.
// The words can be the same, such as "LGTM", "makes sense" or "go ahead", so it goes by what others said before them.

// withdrawal returns its author's last word in the thread, if that gives the finding up.
func (j *judge) withdrawal(f *Finding) *evidence.Event {
	if f.Thread() == nil || f.By.Login == "" {
		return nil
	}
	var agreement *evidence.Event
	for _, e := range slices.Backward(j.byThread[f.Thread()]) {
		if e.By != f.Raised.By || !e.Kind.IsStatement() || !e.After(f.Raised) || e.Source.ID == f.Raised.Source.ID {
			continue
		}
		switch tone := e.Reading.Tone; {
		case (e.Kind == evidence.Withdraw && !j.mayWelcomePromise(e, f)) || j.concedes(e, f):
			reopens := func(said *evidence.Event) bool {
				return said.After(e) && (grantsFinding(said) || said.Kind == evidence.Object)
			}
			retracts := func(said *evidence.Event) bool {
				return (said.After(e) || (said.Kind == evidence.Aside && said.SharesPost(e))) && goesBackOn(said, f.Thread())
			}
			if slices.ContainsFunc(j.byAuthor[e.By], retracts) || (agreement != nil && slices.ContainsFunc(j.othersWords(f, agreement), reopens)) {
				return nil
			}
			if j.approvesDroppedChange(e, f) || j.mayMeanLaterPoint(e, f) {
				return nil
			}
			return e
		case saysMore(e) && !tone.Agrees:
			return nil
		case agreement == nil && (tone.Agrees || tone.Admits):
			agreement = e
		}
	}
	return nil
}

// goesBackOn reports whether a person's event takes back their withdrawal in a thread: by further words there, or outright at the top level.
func goesBackOn(e *evidence.Event, thread *pr.Thread) bool {
	switch {
	case e.By.IsBot(), e.Reading == nil:
		return false
	case e.Source.Thread == nil:
		return e.Reading.Tone.Retracts
	}
	return e.Source.Thread == thread && (e.Kind == evidence.Doubt || e.Kind == evidence.Aside)
}

// approvesDroppedChange reports whether a reply such as "LGTM" may have been about a change that the head no longer has.
func (j *judge) approvesDroppedChange(e *evidence.Event, f *Finding) bool {
	place, raised := evidence.PlaceOf(f.Raised), f.Raised.Commits.Newest
	if e.Reading.Tone.Withdraws || e.Commits.MayBe(raised) || e.Commits.Are(j.pull.Head) {
		return false
	}
	return !j.isOfOurCode(e, f) || (!j.Keeps(place, raised, e.Commits.Oldest) && !j.changed(f))
}

// answersPlan reports whether words answer what another said of the fault, as the record shows or a tick saw. It notes
// those that do, since the other can take their own words out again.
func (j *judge) answersPlan(e *evidence.Event, shown bool) bool {
	if shown {
		j.planAnswers = append(j.planAnswers, e.RevisionKey())
	}
	return shown || e.AnswersPlan
}

// approvesPlan reports whether words such as "LGTM" follow someone's word about a fix that has not been pushed.
func (j *judge) approvesPlan(e *evidence.Event, f *Finding) bool {
	return j.answersPlan(e, j.followsPlan(e, f))
}

func (j *judge) followsPlan(e *evidence.Event, f *Finding) bool {
	if tone := e.Reading.Tone; e.Formal || (tone.Withdraws && !tone.LetsBe) || (tone.Releases && (tone.OfWhole || tone.Finishes)) {
		return false
	}
	unchangedSince := func(commit pr.SHA) bool {
		return commit == "" || e.Commits.MayBe(commit) || j.Compare(change.Place{}, commit, e.Commits.Oldest) != change.Differs
	}
	// What a hold without a thread waits for need not be a push, so there a later "done" is believed.
	onlyWords, done := f.Thread() == nil, false
	for _, said := range slices.Backward(j.othersWords(f, e)) {
		switch tone := said.Reading.Tone; {
		case tone.Proposes && !done && unchangedSince(said.Commits.Newest):
			return true
		case onlyWords:
			done = done || tone.Finishes
		case (tone.Admits || tone.Broken) && unchangedSince(f.Raised.Commits.Newest):
			return true
		}
	}
	return false
}

// concedes reports whether words such as "good point" give way. They do only after a dispute, where nobody
// has spoken of a fix or objected too: they may otherwise agree with that.
func (j *judge) concedes(e *evidence.Event, f *Finding) bool {
	if !e.Reading.Tone.Agrees || e.Reading.Tone.Nods || f.Action() != review.Disputed || !e.After(f.Answer) || e.Source.PostedAt.Before(f.Answer.At.At) {
		return false
	}
	// Any other reply counts as a dispute too, though it may propose another fix.
	if said := f.Answer.Reading; said != nil && !f.Answer.Reply.Ours && !e.Reading.Tone.Outargued && !said.Tone.DeniesFault && !said.Tone.Defends {
		return false
	}
	return !j.answersPlan(e, slices.ContainsFunc(j.othersWords(f, e), func(said *evidence.Event) bool {
		joinsIn := said.Source.Thread != nil && said.By != f.Answer.By && saysMore(said) && said.After(f.Answer)
		return joinsIn || grantsFinding(said)
	}))
}

// grantsFinding reports whether a reply admits the fault or speaks of a fix, and so does not simply dispute it.
func grantsFinding(reply *evidence.Event) bool {
	return reply.Reading != nil && (reply.Reading.Tone.Admits || reply.Reading.Tone.Broken || reply.Reading.Tone.Proposes)
}

// mayWelcomePromise reports whether an assent may be to a fix that is still to come. A bare one needs a push before it.
func (j *judge) mayWelcomePromise(assent *evidence.Event, f *Finding) bool {
	return j.approvesPlan(assent, f) || (assent.MayAnswerAnything() && assent.Commits.MayBe(f.Raised.Commits.Newest))
}

// mayMeanLaterPoint reports whether a reply that gives way may be about a further point, which its author has raised in the thread since a finding.
func (j *judge) mayMeanLaterPoint(reply *evidence.Event, f *Finding) bool {
	return !reply.Reading.Tone.OfWhole && slices.ContainsFunc(j.byThread[f.Thread()], func(e *evidence.Event) bool {
		between := e.By == f.Raised.By && e.After(f.Raised) && reply.After(e) && e.Source.ID != f.Raised.Source.ID
		return between && (e.Kind == evidence.Object || e.Kind == evidence.Nitpick) && (f.IsHold() || e.Reading.Tone.Adds)
	})
}

// deniesFinding reports whether a dispute is surely one. Small talk such as "looks good" may welcome the suggestion.
func deniesFinding(dispute *evidence.Event) bool {
	return !grantsFinding(dispute) && (dispute.Reading == nil || !dispute.Reading.Tone.SmallTalk)
}

// othersWords returns, in order, what others wrote between a finding and a reply by its author, and what that reply may
// answer: all in the finding's thread, the answers to it, and the offers at the top level.
func (j *judge) othersWords(f *Finding, reply *evidence.Event) []*evidence.Event {
	answers := j.answersTo(f)
	return slices.DeleteFunc(slices.Clone(j.record.Events), func(said *evidence.Event) bool {
		if said.By == reply.By || said.Reading == nil || (said.Kind == evidence.Aside && !said.IsOffer()) || said.Kind == evidence.Doubt || !liesBetween(said, f.Raised, reply) {
			return true
		} else if said.Source.Thread != nil {
			return said.Source.Thread != f.Thread() || said.Ignored != ""
		}
		reportsDone := f.Thread() == nil && said.Reading.Tone.Finishes && said.IsTalk()
		return !said.IsOffer() && !reportsDone && !slices.Contains(answers, said)
	})
}

// liesBetween reports whether something was said between a finding and a reply.
// For a promise or an admission it is enough that it may have been, before either was edited.
func liesBetween(said, finding, reply *evidence.Event) bool {
	if grantsFinding(said) && said.At.At.After(finding.Source.PostedAt) && said.Source.PostedAt.Before(reply.At.At) {
		return true
	}
	return !finding.After(said) && !said.After(reply)
}
