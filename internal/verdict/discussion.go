package verdict

import (
	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file follows what is said about a finding after it was raised.

// Remark is one turn in the discussion of a finding.
type Remark struct {
	By   string
	Text string
	// IsFinding is set for one that a fixer must see, however many follow it.
	IsFinding bool
}

// answersTo returns what we and the author have done about a finding, in order.
func (j *judge) answersTo(f *Finding) []*evidence.Event {
	var answers []*evidence.Event
	for _, e := range j.answers {
		var meant bool
		switch reply := e.Reply; {
		case reply.Finding != "":
			meant = f.IsCalled(reply.Finding)
		case reply.Post != "":
			meant = reply.Post == f.URL && f.Thread() == nil && (j.memory.UntouchedAt(f) == "" || reply.Fix != j.memory.UntouchedAt(f))
		default:
			// An author who also reviews answers only the others.
			meant = e.Source.Thread == f.Thread() && f.Thread() != nil && (e.By != f.Raised.By || reply.Ours)
		}
		if meant && !f.Raised.After(e) && !j.cameAfterFix(f, e.Reply.Fix) {
			answers = append(answers, e)
		}
	}
	return answers
}

// cameAfterFix reports whether a finding is too new for a fix to be of it, since that is dated after all that it was given.
// Our reply names the finding by an id, which an edit keeps and the next reply in the author's thread can inherit.
func (j *judge) cameAfterFix(f *Finding, fix pr.SHA) bool {
	raised, source := f.Raised.At.At, f.Raised.Source
	edited := source.Medium == evidence.InPost && raised.After(source.PostedAt)
	mayInherit := source.IsReply && source.Thread.Comments[0].Author.Is(j.pull.Author)
	return fix != "" && (edited || mayInherit) && !j.CommittedAt(fix).After(raised)
}

// followDiscussion notes what has been said about a finding, and whether an answer to it still waits for its author.
func (j *judge) followDiscussion(f *Finding) {
	f.ByHand = f.Raised.By.IsActor && f.Raised.Source.IsReply && !f.Thread().Comments[0].Author.Is(f.By)
	for _, e := range j.answersTo(f) {
		if e.Source.Thread == nil || e.Source.Thread != f.Thread() || e.Reply.Ours || e.Reply.Finding != "" {
			f.History = append(f.History, remarkOf(e))
		}
		switch action := e.Reply.Action; {
		case action == review.Fixed:
			f.WasFixed, f.Answer = true, nil
		case action == review.Deferred && f.Severity == review.Blocker && e.Reply.Ours:
			// It was a nit then, and a blocker cannot be deferred.
		case f.Severity == review.Minor && j.policy.Nits == policy.AskNits && !e.Reply.Ours:
			// It is a maintainer who decides on nits.
		case action != "" && !f.IsHold():
			f.Answer = e
		case grantsFinding(e) && !isMerelyPolite(e.Reading.Tone) && f.Action() != review.Deferred:
			f.Answer = nil
		}
	}
	for _, e := range j.byThread[f.Thread()] {
		if !e.After(f.Raised) || e.Source.ID == f.Raised.Source.ID {
			continue
		}
		if e.Kind.IsStatement() || (e.Kind == evidence.Answer && !e.Reply.Ours && e.Reply.Finding == "") {
			f.History = append(f.History, remarkOf(e))
			f.ByHand = f.ByHand || (e.By.IsActor && e.By != f.Raised.By)
			f.amended = f.amended || (e.By == f.Raised.By && saysMore(e))
		}
	}
	if f.Answer == nil || f.Action() == review.Deferred {
		return
	}
	for _, e := range j.byAuthor[f.Raised.By] {
		if e.After(f.Answer) && j.insistsOn(e, f) {
			if f.Answer, f.OnHead = nil, f.OnHead || e.Commits.MayBe(j.pull.Head); e.Source.Thread == nil {
				f.History = append(f.History, remarkOf(e))
			}
			return
		}
	}
}

// isMerelyPolite reports whether words such as "OK" or "Makes sense, thanks" may answer anything in a thread, and so end no dispute.
func isMerelyPolite(tone review.Tone) bool {
	return tone.Nods || (tone.SmallTalk && tone.Agrees && !tone.Outargued && !tone.Proposes && !tone.Finishes)
}

func remarkOf(e *evidence.Event) Remark {
	if e.Reply != nil && e.Reply.Ours {
		return Remark{By: "reviewloop", Text: e.Text}
	}
	return Remark{By: e.By.String(), Text: e.Text}
}

// saysMore reports whether a statement is anything but a notice or small talk.
func saysMore(e *evidence.Event) bool {
	switch e.Kind {
	case evidence.Notice, evidence.Working, evidence.Outage, evidence.Refusal:
		return !e.By.IsBot() && !e.Reading.Tone.SmallTalk && e.Text != ""
	case evidence.Unclear:
		return !e.Reading.Tone.SmallTalk
	}
	return e.Kind.IsStatement()
}

// keepsAlive reports whether a reply to a dispute holds to the finding. A person's unclear words, such as
// "I'll get back to you", leave the turn with that person, where it has a deadline.
func keepsAlive(reply *evidence.Event) bool {
	switch reply.Kind {
	case evidence.Withdraw, evidence.Notice, evidence.Working:
		return false
	case evidence.Unclear:
		if tone := reply.Reading.Tone; !reply.By.IsBot() && ((!tone.Broken && !tone.Retracts) || tone.Postpones) {
			return false
		}
	}
	return saysMore(reply) && !reply.Reading.Tone.Agrees
}

// insistsOn reports whether an event, which follows an answer to its author's finding, insists on that finding.
func (j *judge) insistsOn(e *evidence.Event, f *Finding) bool {
	if e.Source.Thread != nil {
		return e.Source.Thread == f.Thread() && keepsAlive(e)
	}
	if e.Kind != evidence.Object || e.Reading.Verdict || e.Source.Medium != evidence.InPost || !f.OnHead {
		return e.Kind == evidence.RequestChanges
	}
	// A mere remark would leave the author with nothing new to answer, and a person's request is a finding of its own.
	return e.Reading.Tone.Broken || (j.raisesFinding(e) && e.By.IsBot())
}
