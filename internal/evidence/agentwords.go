package evidence

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file tells what a mentioned agent says as the fixer from what it says as a reviewer.

// ignoreFixers marks what the agent wrote as a fixer: its assents, and its talk during a task.
// A named reviewer's report cannot be told from an objection, so it counts as one until that reviewer has been heard.
func (r *reader) ignoreFixers(events []*Event, agent Agent, pushes []pr.Range) {
	hasPushed := func(by *Author) bool { return slices.ContainsFunc(agent.Accounts, by.Is) }
	var own []*Event
	for _, e := range events {
		if e.By != nil && (e.By.IsFixer || hasPushed(e.By)) {
			own = append(own, e)
		}
	}
	reviews := r.reviewersActs(own)
	for _, e := range own {
		var asFixer bool
		switch {
		case e.Ignored != "":
		case hasPushed(e.By) && e.Kind == Approve && len(e.By.Reviewers) == 0:
			asFixer = true
		case reviews[e.Source] && e.Kind != Order:
		case e.Kind.IsAssent(), e.Kind == Order:
			asFixer = r.easesAsFixer(e, agent, pushes, events)
		case !e.By.IsFixer:
		case e.Kind == Working:
			asFixer = isFixing(e, e.At, agent, events)
		case e.Kind == Unclear, e.Kind == Notice:
			asFixer = r.isDuringTask(e, shownMention(e.At, events), events)
		case e.Kind == Raise, e.Kind == Object, e.Kind == Nitpick:
			// The stored state must not excuse an objection, so only a mention that GitHub shows does.
			e.MayBeReport = r.isDuringTask(e, shownMention(e.At, events), events)
			asFixer = e.MayBeReport && len(e.By.Reviewers) == 0
		}
		if asFixer {
			e.Ignored = FixersWords
		}
	}
}

// easesAsFixer reports whether an assent or a command of the agent's would let its own work through.
func (r *reader) easesAsFixer(e *Event, agent Agent, pushes []pr.Range, events []*Event) bool {
	mention := agent.lastMention(e.At)
	switch e.Kind {
	case Order:
		return mention != nil && slices.Contains([]Verb{Merge, Waive, Dismiss, AcceptConcerns}, e.Command.Verb)
	case Release:
		return r.isDuringTask(e, mention, events) && !heldSince(e, mention, events)
	}
	// A post that it began as the fixer stays the fixer's.
	began := Position{At: e.Source.PostedAt, Comment: e.At.Comment}
	return isFixing(e, e.At, agent, events) || isFixing(e, began, agent, events) || r.isOfUnreviewedFix(e, pushes, events)
}

// reviewersActs returns the sources that are a reviewer's whenever they come: a check, opening a thread, objecting in one or in a review,
// a word that a fault is still there, a doubt, and a verdict that names its commit, though an approval only if it is a preset's, of the head.
func (r *reader) reviewersActs(events []*Event) map[Source]bool {
	acts := map[Source]bool{}
	for _, e := range events {
		if !e.Kind.IsStatement() || e.Reading == nil {
			continue
		}
		from, tone := e.Source, e.Reading.Tone
		inOwnThread := from.Thread != nil && from.Thread.Comments[0].Author.Is(e.By.Account) && (!from.IsReply || e.Kind == Object)
		objects := e.Kind == RequestChanges || (e.Kind == Object && (from.Surface == onReview || (from.IsReply && tone.Insists && !tone.Finishes)))
		insists := !e.Kind.IsAssent() && (tone.Persists || tone.Retracts || tone.Doubts)
		verdict := e.Reading.Verdict && e.Commits.Named && (e.Kind != Approve || (e.By.Preset != nil && e.Reading.Commit != "" && e.Commits.Are(r.pull.Head)))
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
		return len(e.By.Reviewers) > 0 && request.asksFromOutside(e.By) && request.At.After(*mention) && !request.At.After(at)
	})
}

// isOfUnreviewedFix reports whether an event may be about code that the agent pushed, and had not yet been asked about.
func (r *reader) isOfUnreviewedFix(e *Event, pushes []pr.Range, events []*Event) bool {
	index := func(commit pr.SHA) int {
		return slices.IndexFunc(r.pull.Commits, func(c pr.Commit) bool { return c.SHA == commit })
	}
	return slices.ContainsFunc(pushes, func(push pr.Range) bool {
		fix := index(push.To)
		includesFix := func(at Commits) bool { return at.MayBe(push.To) || (fix >= 0 && fix < index(at.Newest)) }
		return includesFix(e.Commits) && !slices.ContainsFunc(events, func(request *Event) bool {
			return request.asksFromOutside(e.By) && e.After(request) && includesFix(request.Commits)
		})
	})
}

// asksFromOutside reports whether it is a request that counts, to the agent and by someone else.
func (e *Event) asksFromOutside(agent *Author) bool {
	return e.isFor(agent) && e.Ignored == "" && (e.By != agent || agent.IsActor)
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
