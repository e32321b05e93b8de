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

// Agent is what ticks have seen of it, since a mention can be deleted and a commit squashed. Its JSON is stored.
type Agent struct {
	Mentions []Mentioned `json:"mentions,omitempty"`
	// Accounts are those under which it has committed.
	Accounts []pr.Account `json:"accounts,omitempty"`
	// Users are the other accounts, but the author's, that committed within a task's time. It may push under such a name.
	Users []pr.Account `json:"users,omitempty"`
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
	known := r.sources.Agent
	a := Agent{slices.Clone(known.Mentions), slices.Clone(known.Accounts), slices.Clone(known.Users)}
	for _, e := range events {
		seen := func(m Mentioned) bool { return m.At.Equal(e.At.At) && m.Head == e.Commits.Oldest }
		if e.Kind == Mention && !slices.ContainsFunc(a.Mentions, seen) {
			a.Mentions = append(a.Mentions, Mentioned{e.At, e.Commits.Oldest})
		}
	}
	slices.SortStableFunc(a.Mentions, func(x, y Mentioned) int { return x.At.Compare(y.At) })
	pushed := func(who pr.Account, at time.Time) {
		var among *[]pr.Account
		switch inTime := func(m Mentioned) bool { return at.After(m.At) && !at.After(m.At.Add(r.policy.FixTimeout)) }; {
		case r.isFixer(who), who.App && len(a.Mentions) > 0 && at.After(a.Mentions[0].At):
			among = &a.Accounts
		case !who.Is(r.pull.Author) && slices.ContainsFunc(a.Mentions, inTime):
			among = &a.Users
		}
		if among != nil && !slices.Contains(*among, who) {
			*among = append(*among, who)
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

// fixerPushes returns the agent's commits and force-pushes, and the first push after each mention unless that is the author's.
func (r *reader) fixerPushes(agent Agent) []pr.Range {
	mayBeAgent := func(who pr.Account) bool {
		return r.isFixer(who) || who.App || slices.Contains(agent.Users, who)
	}
	var pushes []pr.Range
	add := func(from, to pr.SHA) {
		if push := (pr.Range{From: from, To: to}); !slices.Contains(pushes, push) {
			pushes = append(pushes, push)
		}
	}
	for _, mention := range agent.Mentions {
		from := mention.Head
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
		if next := r.nextHead(from); next.commit != "" && (!r.isAuthors(next.commit) || mayBeAgent(r.pull.Author)) {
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
