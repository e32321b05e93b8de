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

// ignoreFixers marks what the agent wrote as a fixer: its report on a task, and any assent from a mention until it is next asked.
// Its check, opening a thread, objecting in it or in a review, and a verdict that names its commit are always a reviewer's
// acts, though an approval only of the head. So is its word that a fault is still there, and taking back what it has said.
func (r *reader) ignoreFixers(events []*Event, pushes []pr.Range) {
	reviews, insists := map[Source]bool{}, map[Source]bool{}
	for _, e := range events {
		verdict := e.Kind.IsStatement() && e.Reading != nil && e.Reading.Verdict && e.Commits.Named && (e.Kind != Approve || e.Commits.Are(r.pull.Head))
		reviews[e.Source] = reviews[e.Source] || verdict || e.Kind == RequestChanges || (e.Kind == Object && e.Source.Surface == onReview && len(e.By.Reviewers) > 0)
		insists[e.Source] = insists[e.Source] || (e.Reading != nil && (e.Reading.Tone.Persists || e.Reading.Tone.Retracts || e.Reading.Tone.Doubts))
	}
	for _, e := range events {
		if e.Kind == Approve && e.Ignored == "" && r.hasOnlyFixed(e.By, events) {
			e.Ignored = FixersWords
		}
		thread := e.Source.Thread
		ownThread := thread != nil && thread.Comments[0].Author.Is(e.By.Account) && (!e.Source.IsReply || e.Kind == Raise || e.Kind == Object)
		// Its commands, its word not to merge and the lifting of that count like anyone's.
		if e.Ignored != "" || slices.Contains([]Kind{Mention, Request, Order, Hold, Release, Doubt, Aside}, e.Kind) || !r.isFixer(e.By.Account) || ownThread || reviews[e.Source] || e.Source.Medium == InCheck {
			continue
		}
		began := Position{At: e.Source.PostedAt, Comment: e.At.Comment}
		switch mention := mentionBefore(events, e.By, e.At); {
		case e.Kind == Approve && mentionBefore(events, e.By, began) != nil,
			mention != nil && (e.Kind.IsAssent() || e.Kind == Working),
			mention != nil && !insists[e.Source] && r.isDuringTask(e, mention, pushes) && !r.isAsReviewer(e, mention, events):
			e.Ignored = FixersWords
		}
	}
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

// isDuringTask reports whether an event came before a task's time was up, and before anyone else had pushed on top of its fix.
func (r *reader) isDuringTask(e, mention *Event, pushes []pr.Range) bool {
	at, given := r.headAt(e.At.At), mention.Commits.Oldest
	isOfTask := at.Newest == "" || at.MayBe(given) || at.MayBe(r.nextHead(given).commit) || slices.ContainsFunc(pushes, func(push pr.Range) bool { return at.MayBe(push.To) })
	rewritten := slices.ContainsFunc(r.forcePushes, func(push pr.Event) bool {
		return push.At.After(mention.At.At) && push.At.Before(e.At.At) && !push.By.App && !r.isFixer(push.By)
	})
	return isOfTask && !rewritten && !e.At.At.After(mention.At.At.Add(r.policy.FixTimeout))
}

// isAsReviewer reports whether the agent may speak as a reviewer during a task: it has since given a verdict, or it owes an answer to a request.
func (r *reader) isAsReviewer(e, mention *Event, events []*Event) bool {
	if len(e.By.Reviewers) == 0 && r.policy.NamesReviewers() {
		return false
	}
	owes := false
	for _, other := range events {
		answers := other.By == e.By && other.Kind.IsStatement() && other.Kind != Working && other.Kind != Notice
		switch {
		case !e.After(other):
		case other.Kind == Request && other.Ignored == "" && other.isFor(e.By):
			owes = other.MayShareCommit(e)
		case answers && !other.After(mention):
			owes = false
		case answers && other.Commits.Named && (other.Reading.Verdict || other.Formal):
			return true
		}
	}
	return owes
}

// isFor reports whether a request is one that an account may answer. One that is no named reviewer may answer any.
func (e *Event) isFor(who *Author) bool {
	return len(who.Reviewers) == 0 || slices.ContainsFunc(e.Asks, func(name string) bool { return slices.Contains(who.Reviewers, name) })
}

// fixerPushes returns the agent's commits and force-pushes, and the first push after each mention unless that is the author's.
func (r *reader) fixerPushes(events []*Event) []pr.Range {
	var pushes []pr.Range
	add := func(from, to pr.SHA) {
		if push := (pr.Range{From: from, To: to}); !slices.Contains(pushes, push) {
			pushes = append(pushes, push)
		}
	}
	for _, mention := range events {
		if mention.Kind != Mention {
			continue
		}
		from, deadline := mention.Commits.Oldest, mention.At.At.Add(r.policy.FixTimeout)
		mayBeAgent := r.agentAfter(mention.At.At, deadline)
		// Of the commits of one push, only the last has a check.
		var pushedOnto pr.SHA
		for _, c := range r.pull.Commits {
			byAgent := len(c.Parents) > 0 && mayBeAgent(c.Author) && (c.Parents[0] == from || c.CommittedAt.After(mention.At.At))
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
			if push.At.After(mention.At.At) && mayBeAgent(push.By) {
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
