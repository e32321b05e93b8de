package evidence

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file tells what a mentioned agent says as the fixer from what it says as a reviewer.

// ignoreFixers marks what the agent wrote as a fixer: its assents, and its talk during a task.
// A named reviewer's report cannot be told from an objection, so it counts as one until that reviewer has been heard.
func (r *reader) ignoreFixers(events []*Event, agent Agent, pushes []pr.Range) {
	reviews := r.reviewersActs(events)
	for _, e := range events {
		if e.Kind == Approve && e.Ignored == "" && len(e.By.Reviewers) == 0 && slices.ContainsFunc(agent.Accounts, e.By.Is) {
			e.Ignored = FixersWords
		}
		if e.Ignored != "" || e.By == nil || !e.By.IsFixer || reviews[e.Source] {
			continue
		}
		var asFixer bool
		switch at := e.At; e.Kind {
		case Approve:
			// A post that it began as the fixer stays the fixer's.
			began := Position{At: e.Source.PostedAt, Comment: at.Comment}
			asFixer = isFixing(e, at, agent, events) || isFixing(e, began, agent, events) || isOfUnreviewedFix(e, pushes, events)
		case Withdraw:
			asFixer = isFixing(e, at, agent, events) || isOfUnreviewedFix(e, pushes, events)
		case Working:
			asFixer = isFixing(e, at, agent, events)
		case Release:
			asFixer = r.isDuringTask(e, agent.lastMention(at), events) && !heldSince(e, agent.lastMention(at), events)
		case Unclear, Notice:
			asFixer = r.isDuringTask(e, shownMention(at, events), events)
		case Raise, Object, Nitpick:
			// The stored state must not excuse an objection, so only a mention that GitHub shows does.
			e.MayBeReport = r.isDuringTask(e, shownMention(at, events), events)
			asFixer = e.MayBeReport && len(e.By.Reviewers) == 0
		}
		if asFixer {
			e.Ignored = FixersWords
		}
	}
}

// reviewersActs returns the sources that are a reviewer's whenever they come: a check, opening a thread, objecting in one or in a review,
// a word that a fault is still there, a doubt, and a verdict that names its commit, though an approval only of the head.
func (r *reader) reviewersActs(events []*Event) map[Source]bool {
	acts := map[Source]bool{}
	for _, e := range events {
		if !e.Kind.IsStatement() || e.Reading == nil || !e.By.IsFixer {
			continue
		}
		from, tone := e.Source, e.Reading.Tone
		inOwnThread := from.Thread != nil && from.Thread.Comments[0].Author.Is(e.By.Account) && (!from.IsReply || e.Kind == Object)
		objects := e.Kind == RequestChanges || (e.Kind == Object && (from.Surface == onReview || (from.IsReply && tone.Insists && !tone.Finishes)))
		insists := !e.Kind.IsAssent() && (tone.Persists || tone.Retracts || tone.Doubts)
		verdict := e.Reading.Verdict && e.Commits.Named && (e.Kind != Approve || e.Commits.Are(r.pull.Head))
		acts[from] = acts[from] || from.Medium == InCheck || inOwnThread || objects || insists || verdict
	}
	return acts
}

// shownMention returns the last mention up to some point that has not been deleted, or nil.
func shownMention(at Position, events []*Event) *Position {
	for _, e := range slices.Backward(events) {
		if e.Kind == Mention && !e.At.After(at) {
			return &e.At
		}
	}
	return nil
}

// isFixing reports whether an event's author had been mentioned at some point, and not since been asked as a named reviewer.
func isFixing(e *Event, at Position, agent Agent, events []*Event) bool {
	mention := agent.lastMention(at)
	return mention != nil && !slices.ContainsFunc(events, func(request *Event) bool {
		return len(e.By.Reviewers) > 0 && request.isFor(e.By) && request.Ignored == "" && request.At.After(*mention) && !request.At.After(at)
	})
}

// isOfUnreviewedFix reports whether an event may be about a commit that the agent pushed, and was not yet asked about.
func isOfUnreviewedFix(e *Event, pushes []pr.Range, events []*Event) bool {
	return slices.ContainsFunc(pushes, func(push pr.Range) bool {
		return e.Commits.MayBe(push.To) && !slices.ContainsFunc(events, func(request *Event) bool {
			return request.isFor(e.By) && request.Ignored == "" && e.After(request) && request.Commits.MayBe(push.To)
		})
	})
}

// heldSince reports whether an event's author has placed a hold since a mention. That one it may lift as the fixer too.
func heldSince(e *Event, mention *Position, events []*Event) bool {
	return slices.ContainsFunc(events, func(hold *Event) bool { return hold.Kind == Hold && hold.By == e.By && hold.At.After(*mention) })
}

// isDuringTask reports whether an event came before a task's time was up, and before its author was asked for a review or had judged the head of that time.
func (r *reader) isDuringTask(e *Event, mention *Position, events []*Event) bool {
	if mention == nil || e.At.At.After(mention.At.Add(r.policy.FixTimeout)) {
		return false
	}
	then, mayReview := r.headAt(e.At.At), len(e.By.Reviewers) > 0 || !r.policy.NamesReviewers()
	return !slices.ContainsFunc(events, func(other *Event) bool {
		asks := mayReview && other.isFor(e.By) && other.At.After(*mention)
		judges := other.By == e.By && (other.Kind == Approve || (other.Kind == Object && other.Reading.Verdict && other.At.After(*mention)))
		return other.Ignored == "" && e.After(other) && (asks || (judges && then.MayBe(other.Commits.Newest)))
	})
}
