package evidence

import (
	"cmp"
	"slices"
	"time"

	"reviewloop/internal/pr"
)

// This file is about an agent on GitHub to which we give tasks by mentioning it.

func (r *reader) isFixer(who pr.Account) bool {
	return slices.ContainsFunc(r.fixerLogins, who.Matches)
}

// ignoreFixers marks what the agent wrote as a fixer, from a mention until it is next asked: its assents and its talk.
// A named reviewer's report cannot be told from an objection, so it counts as one until that reviewer has been heard.
func (r *reader) ignoreFixers(events []*Event) {
	reviews := r.reviewersActs(events)
	for _, e := range events {
		if e.Kind == Approve && e.Ignored == "" && r.hasOnlyFixed(e.By, events) {
			e.Ignored = FixersWords
		}
		if e.Ignored != "" || e.By == nil || !e.By.IsFixer || reviews[e.Source] {
			continue
		}
		mention, began := mentionBefore(events, e.By, e.At), Position{At: e.Source.PostedAt, Comment: e.At.Comment}
		var asFixer bool
		switch e.Kind {
		case Approve:
			// A post that it began as the fixer stays the fixer's.
			asFixer = mention != nil || mentionBefore(events, e.By, began) != nil
		case Withdraw, Working:
			asFixer = mention != nil
		case Unclear, Notice:
			asFixer = r.isDuringTask(e, mention, events)
		case Raise, Object, Nitpick:
			e.MayBeReport = r.isDuringTask(e, mention, events)
			asFixer = e.MayBeReport && len(e.By.Reviewers) == 0
		case Release:
			// It may lift a hold that it placed as the fixer.
			asFixer = r.isDuringTask(e, mention, events) && !slices.ContainsFunc(events, func(hold *Event) bool {
				return hold.Kind == Hold && hold.By == e.By && hold.After(mention)
			})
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

// hasOnlyFixed reports whether an account that is no named reviewer may have committed here as the agent: under
// the agent's own name, which shows even if our mention is deleted, or as any app since a mention.
func (r *reader) hasOnlyFixed(by *Author, events []*Event) bool {
	first := slices.IndexFunc(events, func(e *Event) bool { return e.Kind == Mention })
	return len(by.Reviewers) == 0 && slices.ContainsFunc(r.pull.Commits, func(c pr.Commit) bool {
		return c.Author.Is(by.Account) && (r.isFixer(by.Account) || (by.App && first >= 0 && c.CommittedAt.After(events[first].At.At)))
	})
}

// mentionBefore returns the last mention before some point, unless the agent was then asked for a review.
func mentionBefore(events []*Event, agent *Author, at Position) (mention *Event) {
	for _, e := range events {
		switch {
		case e.Ignored != "":
		case e.Kind == Mention && !e.At.After(at):
			mention = e
		case e.Kind == Request && !e.At.After(at) && len(agent.Reviewers) > 0 && e.isFor(agent):
			mention = nil
		}
	}
	return mention
}

// isDuringTask reports whether an event came before a task's time was up, and before its author was asked about, or judged, the head of that time.
func (r *reader) isDuringTask(e, mention *Event, events []*Event) bool {
	if mention == nil || e.At.At.After(mention.At.At.Add(r.policy.FixTimeout)) {
		return false
	}
	then := r.headAt(e.At.At)
	return !slices.ContainsFunc(events, func(other *Event) bool {
		asks := other.Kind == Request && other.After(mention) && len(e.By.Reviewers) == 0 && !r.policy.NamesReviewers()
		judges := other.By == e.By && (other.Kind == Approve || (other.Kind == Object && other.Reading.Verdict && other.After(mention)))
		return other.Ignored == "" && e.After(other) && (asks || (judges && then.MayBe(other.Commits.Newest)))
	})
}

// isFor reports whether a request is one that an account may answer. One that is no named reviewer may answer any.
func (e *Event) isFor(who *Author) bool {
	return len(who.Reviewers) == 0 || slices.ContainsFunc(e.Asks, func(name string) bool { return slices.Contains(who.Reviewers, name) })
}

// Mentioned is when the agent was given a task, and on which head. Its JSON is stored.
type Mentioned struct {
	At   time.Time `json:"at"`
	Head pr.SHA    `json:"head"`
}

// mentions returns those that the pull request shows, and those that a tick saw before they were deleted.
func (r *reader) mentions(events []*Event) []Mentioned {
	all := slices.Clone(r.sources.Mentions)
	for _, e := range events {
		seen := func(m Mentioned) bool { return m.At.Equal(e.At.At) && m.Head == e.Commits.Oldest }
		if e.Kind == Mention && !slices.ContainsFunc(all, seen) {
			all = append(all, Mentioned{e.At.At, e.Commits.Oldest})
		}
	}
	slices.SortStableFunc(all, func(a, b Mentioned) int { return a.At.Compare(b.At) })
	return all
}

// fixerPushes returns the agent's commits and force-pushes, and the first push after each mention unless that is the author's.
func (r *reader) fixerPushes(mentions []Mentioned) []pr.Range {
	var pushes []pr.Range
	add := func(from, to pr.SHA) {
		if push := (pr.Range{From: from, To: to}); !slices.Contains(pushes, push) {
			pushes = append(pushes, push)
		}
	}
	for _, mention := range mentions {
		from, deadline := mention.Head, mention.At.Add(r.policy.FixTimeout)
		mayBeAgent := r.agentAfter(mention.At, deadline)
		// Of the commits of one push, only the last has a check.
		var pushedOnto pr.SHA
		for _, c := range r.pull.Commits {
			byAgent := len(c.Parents) > 0 && mayBeAgent(c.Author) && (c.Parents[0] == from || c.CommittedAt.After(mention.At))
			if byAgent {
				pushedOnto = cmp.Or(pushedOnto, c.Parents[0])
				add(c.Parents[0], c.SHA)
				add(pushedOnto, c.SHA)
			}
			if !byAgent || !c.CheckedAt.IsZero() {
				pushedOnto = ""
			}
		}
		if next := r.nextHead(from); next.commit != "" && !next.earliest.After(deadline) && (!r.isAuthors(next.commit) || r.isFixer(r.pull.Author)) {
			add(from, next.commit)
		}
		for _, push := range r.forcePushes {
			if push.At.After(mention.At) && mayBeAgent(push.By) {
				add(push.Before, push.After)
			}
		}
	}
	return pushes
}

// agentAfter returns a test for the accounts under which a mentioned agent may push. It need not use its own name,
// so any app may be it, and so may whoever but the author commits first before the deadline.
func (r *reader) agentAfter(mentioned, deadline time.Time) func(pr.Account) bool {
	first := slices.IndexFunc(r.pull.Commits, func(c pr.Commit) bool {
		return c.CommittedAt.After(mentioned) && !c.CommittedAt.After(deadline) && !c.Author.Is(r.pull.Author)
	})
	return func(who pr.Account) bool {
		return r.isFixer(who) || (!who.Is(r.pull.Author) && (who.App || (first >= 0 && who == r.pull.Commits[first].Author)))
	}
}

// nextHead returns the head that the push after a commit made.
func (r *reader) nextHead(commit pr.SHA) head {
	if i := slices.IndexFunc(r.heads, func(h head) bool { return h.commit == commit }); i >= 0 {
		for _, h := range r.heads[i+1:] {
			if !h.latest.IsZero() || h.commit == r.pull.Head {
				return h
			}
		}
	}
	return head{}
}

func (r *reader) isAuthors(commit pr.SHA) bool {
	return slices.ContainsFunc(r.pull.Commits, func(c pr.Commit) bool { return c.SHA == commit && c.Author.Is(r.pull.Author) })
}
