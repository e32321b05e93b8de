package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/pr"
)

// This file is about an agent on GitHub to which we give tasks by mentioning it.

func (r *reader) isFixer(who pr.Account) bool {
	return slices.ContainsFunc(r.fixerLogins, who.Matches)
}

// Agent is what ticks have seen of it, since a mention can be deleted and a commit squashed. Its JSON is stored.
type Agent struct {
	Mentions []Mentioned `json:"mentions,omitempty"`
	// Accounts are those under which it has committed.
	Accounts []pr.Account `json:"accounts,omitempty"`
}

// Mentioned is when the agent was given a task, and on which head.
type Mentioned struct {
	Position
	Head pr.SHA `json:"head"`
}

// lastMention returns the last one up to some point, or nil.
func (a Agent) lastMention(at Position) *Position {
	for _, mention := range slices.Backward(a.Mentions) {
		if !mention.After(at) {
			return &mention.Position
		}
	}
	return nil
}

// agent adds what the pull request shows to what is remembered. The agent may commit under its own name, or as any app since a mention.
func (r *reader) agent(events []*Event) Agent {
	a := Agent{slices.Clone(r.sources.Agent.Mentions), slices.Clone(r.sources.Agent.Accounts)}
	for _, shown := range r.mentionsShown(events) {
		if !slices.ContainsFunc(a.Mentions, func(m Mentioned) bool { return m.At.Equal(shown.At) && m.Head == shown.Head }) {
			a.Mentions = append(a.Mentions, shown)
		}
	}
	slices.SortStableFunc(a.Mentions, func(x, y Mentioned) int { return x.At.Compare(y.At) })
	pushed := func(who pr.Account, at time.Time) {
		asApp := who.App && len(a.Mentions) > 0 && at.After(a.Mentions[0].At)
		if (asApp || r.isFixer(who)) && !slices.Contains(a.Accounts, who) {
			a.Accounts = append(a.Accounts, who)
		}
	}
	for _, c := range r.pull.Commits {
		pushed(c.Author, c.CommittedAt)
	}
	for _, push := range r.forcePushes {
		pushed(push.By, push.At)
	}
	return a
}

// mentionsShown returns ours, and those of an earlier loop under another writer's or app's name. The latter only guard, and excuse nothing.
func (r *reader) mentionsShown(events []*Event) []Mentioned {
	var shown []Mentioned
	for _, e := range events {
		if e.Kind == Mention {
			shown = append(shown, Mentioned{e.At, e.Commits.Oldest})
		}
	}
	for _, c := range r.pull.Comments {
		if marker, marked := markerOf(c.Body); marked && marker.Kind == MentionPost && (c.Author.App || r.mayAsk(r.author(c.Author))) {
			shown = append(shown, Mentioned{Position{c.At, c.ID}, r.headAt(c.At).Oldest})
		}
	}
	return shown
}

// mayBeAgent leaves out only the person who opened the pull request. An agent can be late, and need not use its own name.
func (r *reader) mayBeAgent(who pr.Account) bool {
	return r.isFixer(who) || who.App || !who.Is(r.pull.Author)
}

// fixerPushes returns the commits and force-pushes since a mention that may be the agent's, also those that a force-push has dropped.
func (r *reader) fixerPushes(mentions []Mentioned) []pr.Range {
	var all []pr.Range
	for _, mention := range mentions {
		all = append(all, r.agentsCommits(r.pull.Commits, mention)...)
		if next := r.nextHead(mention.Head); next.commit != "" && (!r.isAuthors(next.commit) || r.mayBeAgent(r.pull.Author)) {
			all = append(all, pr.Range{From: mention.Head, To: next.commit})
		}
	}
	for _, push := range r.forcePushes {
		if len(mentions) == 0 || !push.At.After(mentions[0].At) {
			continue
		}
		if r.mayBeAgent(push.By) {
			all = append(all, pr.Range{From: push.Before, To: push.After})
		}
		question := r.question("agent's commits "+strconv.FormatInt(mentions[0].At.Unix(), 10), push.Before)
		all = append(all, answer(r.Inquiry, question, func(f *fetcher) []pr.Range { return r.agentsCommits(f.ownDiff(push.Before).Commits, mentions[0]) })...)
	}
	var pushes []pr.Range
	for _, push := range all {
		if !slices.Contains(pushes, push) {
			pushes = append(pushes, push)
		}
	}
	return pushes
}

// agentsCommits returns each commit since a mention that may be the agent's, alone and with those that were pushed before it at once.
func (r *reader) agentsCommits(commits []pr.Commit, mention Mentioned) []pr.Range {
	var ranges []pr.Range
	// Of the commits of one push, only the last has a check.
	var pushedOnto pr.SHA
	for _, c := range commits {
		byAgent := len(c.Parents) > 0 && r.mayBeAgent(c.Author) && (c.Parents[0] == mention.Head || c.CommittedAt.After(mention.At))
		if byAgent {
			pushedOnto = cmp.Or(pushedOnto, c.Parents[0])
			ranges = append(ranges, pr.Range{From: c.Parents[0], To: c.SHA}, pr.Range{From: pushedOnto, To: c.SHA})
		}
		if !byAgent || !c.CheckedAt.IsZero() {
			pushedOnto = ""
		}
	}
	return slices.Compact(ranges)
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
