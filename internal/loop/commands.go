package loop

import (
	"fmt"
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

// Most commands act through the verdict, which reads them from the record on every tick. This file has
// what a command does to the state, once, and our answer to it.

// newOrder is a command that has not been obeyed before.
type newOrder struct {
	*evidence.Event
	// wasPaused is how it found the loop.
	wasPaused bool
}

func ackKey(e *evidence.Event) string { return "answer-" + e.Command.Key }

// acknowledged reports whether GitHub shows our response to a command, which is all that is left of it after lost state.
func (s *Situation) acknowledged(e *evidence.Event) bool {
	if _, answered := s.record.Posted[evidence.Marker{Kind: evidence.AnswerPost, Key: ackKey(e)}]; answered {
		return true
	}
	return slices.ContainsFunc(s.pull.Comments, func(c pr.Comment) bool {
		return c.ID == e.At.Comment && slices.ContainsFunc(c.Reactions, func(r pr.Reaction) bool { return r.By.Is(s.pull.Viewer) && !r.At.Before(e.At.At) })
	})
}

// obeyCommands applies each new command in the order written, and returns those that need a response.
func (a *advancer) obeyCommands() []newOrder {
	var fresh []newOrder
	orders := a.record.Of(evidence.Order)
	for _, e := range orders {
		if slices.Contains(a.state.Obeyed, e.Command.Key) {
			continue
		}
		// A key stays even if its comment is hidden for a while, as when its author's access lapses.
		a.state.Obeyed = including(a.state.Obeyed, e.Command.Key, max(keptKeys, 2*len(orders)))
		acknowledged := a.acknowledged(e)
		if !acknowledged {
			fresh = append(fresh, newOrder{e, a.state.PausedBy != ""})
		}
		if !e.Command.Denied {
			a.obey(e, acknowledged)
		}
	}
	return fresh
}

func (a *advancer) obey(e *evidence.Event, doneBefore bool) {
	switch broken := a.state.Broken; e.Command.Verb {
	case evidence.Pause:
		a.state.PausedBy = e.By.String()
	case evidence.Resume:
		a.state.PausedBy = ""
	case evidence.Retry:
		switch {
		case broken != nil && e.At.At.Before(broken.At):
		case !doneBefore:
			a.retry(e)
		case a.stored == nil && a.facts.Damage == nil:
			a.state.Broken = nil
		}
	case evidence.Merge:
		if a.pull.Head.NamedBy(e.Command.Subject) {
			a.head.Landing.Stop, a.head.Landing.Ejections = nil, 0
		} else {
			// It is refused, and must not count if that commit becomes the head.
			a.head.LastCommandAt = pr.Later(a.head.LastCommandAt, e.At.At)
		}
	case evidence.Waive, evidence.AcceptConcerns:
		a.head.LastCommandAt = pr.Later(a.head.LastCommandAt, e.At.At)
	}
}

// retry clears every stop and budget. A reviewer whose approval is not what the loop stopped on is not asked again.
func (a *advancer) retry(e *evidence.Event) {
	s, h := a.state, a.head
	afresh := s.Broken != nil || s.Outcome() == Approved || s.Outcome() == Quiet
	s.Retries++
	s.LastRetry = fmt.Sprintf("%s allowed further rounds on %s (%s)", e.By, words.Clock(e.At.At), e.Source.URL)
	s.Broken, s.Rounds, s.CIAttempts, s.BaseMerged, s.Histories, s.Trees, s.Intents = nil, 0, nil, false, nil, nil, nil
	s.SpentAt = nil
	h.StopClocks()
	h.Reruns, h.Unreadable, h.Misses, h.Declined, h.Unmerged, h.Stop = nil, nil, nil, nil, "", nil
	h.Unsignable, h.CannotResolve = false, false
	// An order that GitHub is still working on may yet reach the queue, and we must then know it as ours.
	if !a.pull.Queued && h.Landing.Ticket == "" {
		h.Landing = state.Landing{Orders: h.Landing.Orders, Event: h.Landing.Event}
	}
	if t := s.Task; t != nil && t.Work == nil && !t.Method.Can().InProcess {
		s.Task = nil
	}
	if afresh {
		h.VoidUntil = pr.Later(h.VoidUntil, e.At.At)
	}
	for _, r := range a.record.Panel.All() {
		kept, asked := a.reviewerState(r.Name), a.headReview(r.Name)
		if r.Channel.Inbox {
			// The inbox remembers answers that a lost state does not.
			kept.Answers = max(kept.Answers, len(a.fetchMail(&r).Answers))
		} else if r.Route == policy.ByChannel {
			kept.Asking = nil
		}
		kept.Requests, kept.Spent, kept.HeldUntil = 0, kept.Answers, time.Time{}
		asked.Passes, asked.Asked, asked.Stop, asked.Again = 0, nil, nil, true
		if afresh {
			asked.Request = nil
		}
		for _, trigger := range a.requestsTo(r.Name, evidence.InPost) {
			if e.After(trigger) && kept.Asking == nil {
				kept.Trigger = max(kept.Trigger, trigger.At.Comment)
			}
		}
	}
}

// acknowledge notes the response that each new command is owed, and drops those that have been given.
func (a *advancer) acknowledge(orders []newOrder) {
	for _, o := range orders {
		ack := state.Ack{Comment: o.At.Comment, Key: ackKey(o.Event), Emoji: pr.ThumbsUp, Reason: a.faultOf(o), Status: o.Command.Verb == evidence.Status}
		if ack.Reason.Code != "" {
			ack.Emoji = pr.Confused
		} else if o.Command.Verb == evidence.Dismiss {
			a.noteDismissal(o.Event)
		}
		if ack.Comment == 0 {
			// We react only to top-level comments. An answer in its finding's thread speaks for itself.
			if ack.Emoji = ""; ack.Reason.Code == "" && !ack.Status && o.Command.Verb != evidence.AnswerFinding {
				ack.Reason = reason.CommandDone.Saying(string(o.Command.Verb))
			}
		}
		a.state.PendingAcks = newest(append(a.state.PendingAcks, ack), keptIntents)
	}
	// A pause whose resume was deleted is in force again.
	if pause := a.verdict.Orders.Pause; pause != nil {
		a.state.PausedBy = pause.By.String()
	}
	var owed []state.Ack
	for _, ack := range a.state.PendingAcks {
		if failure := a.facts.failure(reactionKey(ack)); a.facts.tried(reactionKey(ack)) && (failure == nil || !passing(failure)) {
			ack.Emoji = ""
		}
		if a.delivered(evidence.Marker{Kind: evidence.AnswerPost, Key: ack.Key}) || a.intent(ack.Key).Tries >= maxTries {
			ack.Reason, ack.Sentence, ack.Status = reason.Reason{}, "", false
		}
		stands := ack.Comment == 0 || slices.ContainsFunc(a.pull.Comments, func(c pr.Comment) bool { return c.ID == ack.Comment })
		if stands && (ack.Emoji != "" || ack.Reason.Code != "" || ack.Sentence != "" || ack.Status) {
			owed = append(owed, ack)
		}
	}
	a.state.PendingAcks = owed
}

func reactionKey(ack state.Ack) string { return "react-" + ack.Key }

// faultOf returns what is wrong with a command, or the zero Reason.
func (a *advancer) faultOf(o newOrder) reason.Reason {
	c := o.Command
	form := map[evidence.Verb]reason.Reason{evidence.Dismiss: reason.DismissForm, evidence.AnswerFinding: reason.AnswerForm}[c.Verb]
	switch {
	case !slices.Contains(evidence.Verbs, c.Verb):
		return reason.CommandUnknown
	case c.Denied:
		return reason.CommandDenied
	case c.Verb == evidence.Resume && !o.wasPaused:
		return reason.NotPaused
	case c.Verb == evidence.AcceptConcerns && a.policy.Nits != policy.AskNits:
		return reason.NitsNotAsked
	case c.Verb == evidence.Merge && !a.pull.Head.NamedBy(c.Subject):
		return reason.MergeForm
	case c.Verb == evidence.Waive && verdict.ReviewerCalled(a.policy, c.Subject) == nil:
		var names []string
		for _, r := range where(a.policy.Reviewers, func(r policy.Reviewer) bool { return verdict.ReviewerCalled(a.policy, r.Name) != nil }) {
			names = append(names, r.Name)
		}
		return reason.WaiveForm.For(names...)
	case slices.Contains(a.verdict.Orders.Lapsed, o.Event):
		return reason.CommandLapsed
	case slices.Contains(a.verdict.Orders.TakenBack, o.Event):
		return reason.CommandTakenBack
	case form.Code != "" && c.Reason == "":
		return form
	case c.Verb == evidence.AnswerFinding && a.isInLastAnswer(c.Subject):
	case form.Code != "" && a.findingCalled(c.Subject) == nil:
		return reason.NoSuchFinding.Quoting(c.Subject).Because(form)
	}
	return reason.Reason{}
}

func (s *Situation) findingCalled(word string) *verdict.Finding {
	if meant := s.verdict.Where(func(f *verdict.Finding) bool { return f.IsCalled(word) }); len(meant) > 0 {
		return meant[0]
	}
	return nil
}

func (a *advancer) noteDismissal(e *evidence.Event) {
	f := a.findingCalled(e.Command.Subject)
	entry(&a.state.Tallies, f.Reviewer).Dismissed++
	if seen := &a.state.Seen; f.Raised.Source.IsReply && (len(seen.DismissedReplies) < keptFindings || seen.DismissedReplies[f.ID] != 0) {
		put(&seen.DismissedReplies, f.ID, f.Raised.Source.ID)
	}
	if medium := f.Raised.Source.Medium; medium == evidence.InChannel || medium == evidence.InMemory {
		a.state.Dismissals = newest(append(a.state.Dismissals, state.Dismissal{ID: f.ID, Fingerprint: f.Fingerprint(), At: e.At.At}), keptFindings)
		a.passBack(f.Reviewer, review.Handled{Ref: f.Ref, Action: review.Disputed, Reply: "A maintainer dismissed it: " + e.Command.Reason})
	}
}
