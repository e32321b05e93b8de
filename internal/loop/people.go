package loop

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// cacheLife is how long a cached fact serves a tick that has nothing to do.
const cacheLife = 7 * day

func (d *decider) current(at time.Time) bool { return !at.IsZero() && d.now.Sub(at) < cacheLife }

// cache stores a fact that is news. One that has only expired waits for a save that is made anyway.
func (d *decider) cache(news bool, cached time.Time, store func()) {
	if news {
		store()
	} else if !d.current(cached) {
		d.renewals = append(d.renewals, store)
	}
}

// actor is the owner of actor-token.
func (d *decider) actor() pr.Account {
	known := &d.state.Known.Actor
	switch fresh := d.facts.Actor; {
	case fresh != nil:
		if !fresh.Is(d.pull.Viewer) {
			d.cache(!fresh.Is(known.Value), known.At, func() { *known = Cached[pr.Account]{*fresh, d.now} })
		}
		return *fresh
	case d.current(known.At):
		d.recall(Need{Topic: NeedActor})
		return known.Value
	}
	d.need(Need{Topic: NeedActor})
	return pr.Account{}
}

func (d *decider) recall(need Need) {
	if !slices.Contains(d.recalled, need) {
		d.recalled = append(d.recalled, need)
	}
}

// canWrite reports whether a person had write access when we last asked, which was no earlier than since.
func (d *decider) canWrite(who pr.Account, since time.Time) bool {
	if who.App || who.Login == "" {
		return false
	}
	known := d.state.Known.Writers[who.Login]
	usable := d.current(known.At) && !known.At.Before(since)
	need := Need{Topic: NeedWriter, Account: who}
	if fresh, ok := d.facts.Writers[who]; ok {
		if !known.At.IsZero() || d.roomForWriter() {
			d.cache(known.At.Before(since) || known.Value != fresh, known.At, func() {
				put(&d.state.Known.Writers, who.Login, Cached[bool]{fresh, later(d.now, since)})
			})
		}
		return fresh
	}
	if !usable {
		d.need(need)
		return false
	}
	d.recall(need)
	return known.Value
}

// keptWriters bounds the cache of permissions. Those that it has no room for are looked up by every tick.
const keptWriters = 500

func (d *decider) roomForWriter() bool {
	writers := d.state.Known.Writers
	if len(writers) >= keptWriters {
		maps.DeleteFunc(writers, func(login string, known Cached[bool]) bool {
			_, inUse := d.facts.Writers[pr.Account{Login: login}]
			return !inUse && !d.current(known.At)
		})
	}
	return len(writers) < keptWriters
}

// renewCache brings the expired entries up to date if the state is to be saved anyway.
func (d *decider) renewCache() {
	if len(d.renewals) > 0 && (d.stored == nil || !bytes.Equal(d.state.Encode(), d.stored.Encode())) {
		for _, renew := range d.renewals {
			renew()
		}
	}
}

// team gives a team's members as of the newest review at least, whose author may have just joined.
func (d *decider) team(name string) Team {
	known, since := d.state.Known.Teams[name], never
	if n := len(d.pull.Reviews); n > 0 {
		since = d.pull.Reviews[n-1].At
	}
	need := Need{Topic: NeedTeam, Name: name}
	if fresh, ok := d.facts.Teams[name]; ok {
		if fresh.Problem == "" {
			d.cache(known.At.IsZero() || known.At.Before(since) || !slices.Equal(known.Value, fresh.Members), known.At, func() {
				put(&d.state.Known.Teams, name, Cached[[]pr.Account]{fresh.Members, later(d.now, since)})
			})
		}
		return fresh
	}
	if !d.current(known.At) || known.At.Before(since) {
		d.need(need)
		return Team{}
	}
	d.recall(need)
	return Team{Members: known.Value}
}

// speaksFor reports whether an account is, or belongs to, a named reviewer.
func (d *decider) speaksFor(r *Reviewer, who pr.Account) bool {
	switch {
	case slices.ContainsFunc(r.Logins, who.Matches), who.Is(r.Target.Account):
		return true
	case r.answersAsActor():
		return who.Is(d.actor())
	case r.Target.Team != "":
		// Belonging to the team does not name the author.
		return !who.Is(d.pull.Author) && slices.ContainsFunc(d.team(r.Target.Team).Members, who.Is)
	}
	return false
}

// reviewerOf gives the named reviewer for whom an account speaks, or nil.
func (d *decider) reviewerOf(who pr.Account) *Reviewer {
	for i := range d.policy.Reviewers {
		if r := &d.policy.Reviewers[i]; d.speaksFor(r, who) {
			return r
		}
	}
	return nil
}

func (d *decider) anyNamed() bool { return d.policy.Reviewers[0].named() }

// counts reports whether a post has any effect.
func (d *decider) counts(p pr.Post, on review.Surface) bool {
	switch who := p.Author; {
	case d.policy.TrustAnyone, d.reviewerOf(who) != nil:
		return true
	case who.App && on != review.OnComment:
		return true
	case who.Is(pr.Actions):
		// Every workflow shares this login, so it is not "the actor's own" even when it acts for us.
		return false
	default:
		return who.Is(d.actor()) || d.canWrite(who, p.At)
	}
}

// isMereAuthor reports whether an account is the pull request's author and not also its reviewer.
func (d *decider) isMereAuthor(who pr.Account) bool {
	return who.Is(d.pull.Author) && d.reviewerOf(who) == nil && (d.anyNamed() || !who.Is(d.actor()))
}

// mayApprove reports whether an account that counts can give the approval.
func (d *decider) mayApprove(who pr.Account) bool {
	if d.anyNamed() {
		return d.reviewerOf(who) != nil
	}
	return who.Login != "" && !who.Is(pr.Actions) && !d.isMereAuthor(who)
}

// ours gives the marker of a post that we made.
func (d *decider) ours(p pr.Post) (Marker, bool) {
	m, ok := markerOf(p.Body)
	if !ok {
		return m, false
	}
	return m, p.Author.Is(d.pull.Viewer) || p.Author.Is(d.state.Known.Actor.Value) || p.Author.Is(d.actor())
}
