package evidence

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
)

// head is a commit that the branch may have pointed at, and the bounds on when it came.
type head struct {
	commit pr.SHA
	// earliest is by the committer's clock or a force-push. latest is by its first check, and zero without one.
	earliest, latest time.Time
}

// headsSinceForcePush lists the heads since the last force-push, or since the opening, oldest first. The last is the head.
func headsSinceForcePush(q *Inquiry) []head {
	p := q.pull
	commits, start := p.Commits, p.CreatedAt
	if len(commits) == 0 || commits[len(commits)-1].SHA != p.Head {
		commits = append(slices.Clone(commits), pr.Commit{SHA: p.Head})
	}
	var heads []head
	forced := forcePushes(p)
	if len(forced) > 0 {
		last := forced[len(forced)-1]
		commits, start = commits[slices.IndexFunc(commits, func(c pr.Commit) bool { return c.SHA == last.After })+1:], last.At
		heads = []head{{last.After, start, start}}
	} else if p.CommitCount == 1 && len(commits) == 1 {
		return []head{{commit: p.Head, latest: start}}
	}
	lastDropped := -1
	for _, push := range forced {
		lastDropped = max(lastDropped, slices.IndexFunc(commits, func(c pr.Commit) bool { return c.SHA == push.Before }))
	}
	for i, c := range commits {
		next := head{commit: c.SHA, earliest: c.CommittedAt, latest: c.CheckedAt}
		if c.SHA == p.Head {
			next.latest = pr.Sooner(next.latest, firstCheck(q))
		}
		if i <= lastDropped || (len(forced) > 0 && !next.latest.IsZero() && next.latest.Before(start)) {
			// A force-push may have dropped it. Anything can report on a commit while it is gone, so no check says when it came back.
			next.earliest, next.latest = start, time.Time{}
			if c.SHA == p.Head {
				next.latest = pr.Later(start, q.sources.HeadSeenAt)
			}
		} else if !next.latest.IsZero() {
			next.latest = pr.Later(next.latest, start)
		}
		heads = append(heads, next)
	}
	// A committer's clock can be fast, but no commit came after a later one's check.
	var bound time.Time
	for i := range slices.Backward(heads) {
		if bound = pr.Sooner(bound, heads[i].latest); !bound.IsZero() && heads[i].earliest.After(bound) {
			heads[i].earliest = bound
		}
	}
	return heads
}

func forcePushes(p *pr.PullRequest) []pr.Event {
	return slices.DeleteFunc(slices.Clone(p.Events), func(e pr.Event) bool { return e.Kind != pr.ForcePushed })
}

// firstCheck returns when CI began on the head, or the zero time.
func firstCheck(q *Inquiry) time.Time {
	p := q.pull
	first := Checks{p.Checks, p.Runs}.Began()
	startedByPush := func(run pr.Run) bool {
		return slices.Contains([]string{"push", "pull_request", "pull_request_target"}, run.Event)
	}
	if slices.ContainsFunc(p.Runs, startedByPush) || !slices.ContainsFunc(p.Checks, func(c pr.Check) bool { return c.IsStatus }) {
		return first
	}
	// The observation shows only the latest status of each context, whose time moves on.
	return pr.Sooner(first, answer(q, []string{"first status", string(p.Head)}, func(f *fetcher) time.Time {
		return fetch(f, f.FirstStatus, p.Head, Need{Topic: NeedFirstStatus, Commit: p.Head})
	}))
}

// headAt returns the head of a moment.
func (r *reader) headAt(t time.Time) Commits {
	previous := pr.Event{}
	for _, push := range r.forcePushes {
		if push.At.After(t) {
			return r.headBefore(push.Before, previous, t)
		}
		previous = push
	}
	var at Commits
	for _, h := range r.heads {
		if !h.latest.IsZero() && !h.latest.After(t) {
			at.Oldest = h.commit
		}
		if !h.earliest.After(t) {
			at.Newest = h.commit
		}
	}
	switch unread := r.pull.CommitCount > len(r.pull.Commits); {
	case at.Oldest != "":
	case unread && at.Newest == "":
		return r.headBefore(r.pull.Head, pr.Event{}, t)
	case at.Newest == "":
		at = Commits{Oldest: r.heads[0].commit, Newest: r.heads[0].commit}
	case !unread:
		at.Oldest = r.heads[0].commit
	}
	return at
}

// headThen returns the head that may have stood when a finding was raised, where that need not be among the finding's commits.
func (r *reader) headThen(e *Event) pr.SHA {
	if e.Commits.Named && !PlaceOf(e).HasLines() {
		// A review can come late, and name a commit that had been replaced.
		return r.headAt(e.At.At.Add(-time.Second)).Newest
	} else if e.Commits.Named || e.At.At.Before(r.pull.LastEvent(pr.ForcePushed)) {
		return ""
	}
	// A commit that was merged in may have been a head, as after "git pull", or may be another branch's.
	line := r.firstParents()
	for _, h := range slices.Backward(r.heads) {
		if line[h.commit] && !h.earliest.After(e.At.At) && (!line[e.Commits.Oldest] || !line[e.Commits.Newest]) {
			return h.commit
		}
	}
	return ""
}

// headBeforeEdit returns the commit of a post into which a person has since edited a finding, or "". Part of that may be as old.
func (r *reader) headBeforeEdit(p *post, e *Event) pr.SHA {
	if e.By.IsBot() || e.At.At.Equal(p.At) {
		return ""
	} else if p.commit != "" {
		return p.commit
	}
	return r.headAt(p.At).Newest
}

// firstParents returns the head and the commits that lead to it by first parents.
func (r *reader) firstParents() map[pr.SHA]bool {
	line := map[pr.SHA]bool{r.pull.Head: true}
	for _, c := range slices.Backward(r.pull.Commits) {
		if line[c.SHA] && len(c.Parents) > 0 {
			line[c.Parents[0]] = true
		}
	}
	return line
}

// headBefore returns the head of a moment that lies before what the observation shows, on the way from a force-push, if any, to tip.
func (r *reader) headBefore(tip pr.SHA, forced pr.Event, t time.Time) Commits {
	first := forced.After
	if tip == first {
		return Commits{Oldest: tip, Newest: tip}
	}
	ends := answer(r.Inquiry, []string{"head at", r.pull.Base, string(tip), strconv.FormatInt(t.Unix(), 10)}, func(f *fetcher) (ends [2]pr.SHA) {
		// These had been made by then, and may or may not have been pushed.
		made := slices.DeleteFunc([]pr.SHA{first}, func(commit pr.SHA) bool { return commit == "" })
		for _, c := range f.ownDiff(tip).Commits {
			if c.SHA == first {
				made = nil
			}
			if len(made) == 0 || !c.CommittedAt.After(t) || stillShowsCheckBy(f.pull, c.SHA, t) {
				made = append(made, c.SHA)
			}
		}
		if len(made) == 0 {
			return ends
		}
		return [2]pr.SHA{f.lastChecked(made, forced.At, t), made[len(made)-1]}
	})
	return Commits{Oldest: ends[0], Newest: ends[1]}
}

// stillShowsCheckBy reports whether the observation has a commit, and a check of it from before a moment.
func stillShowsCheckBy(p *pr.PullRequest, commit pr.SHA, t time.Time) bool {
	return slices.ContainsFunc(p.Commits, func(c pr.Commit) bool { return c.SHA == commit && c.CheckedBy(t) })
}

// lastChecked returns the last of some commits whose first check shows it to have been pushed between two moments, or else the first.
func (f *fetcher) lastChecked(commits []pr.SHA, since, t time.Time) pr.SHA {
	// Each commit that the observation lacks takes a request.
	const mostAsked = 3
	for i := len(commits) - 1; i > 0; i-- {
		commit := commits[i]
		switch {
		case stillShowsCheckBy(f.pull, commit, since):
			continue
		case stillShowsCheckBy(f.pull, commit, t):
			return commit
		case len(commits)-i > mostAsked || len(f.lacks) > 0:
			continue
		}
		if began := fetch(f, f.Checks, commit, Need{Topic: NeedChecks, Commit: commit}).Began(); began.After(since) && !began.After(t) {
			return commit
		}
	}
	return commits[0]
}

// Resolve returns the commit that an abbreviation names, or the abbreviation if the observation shows no such commit.
func (r *Record) Resolve(name string) pr.SHA { return resolve(r.knownCommits, name) }

func resolve(known []pr.SHA, name string) pr.SHA {
	for _, commit := range known {
		if commit.NamedBy(name) {
			return commit
		}
	}
	return pr.SHA(strings.ToLower(name))
}

func knownCommits(p *pr.PullRequest) []pr.SHA {
	known := []pr.SHA{p.Head}
	for _, c := range p.Commits {
		known = append(known, c.SHA)
	}
	for _, push := range forcePushes(p) {
		known = append(known, push.Before, push.After)
	}
	for _, review := range p.Reviews {
		if !slices.Contains(known, review.Commit) {
			known = append(known, review.Commit)
		}
	}
	return known
}

// commitsOf returns the commit that a claim names, else the head of its time.
func (r *reader) commitsOf(p *post, c *claim) Commits {
	attached, named, at := p.commit, c.named, c.At.At
	if !at.Equal(p.At) && (p.surface != onReview || c.Kind == Raise) {
		// An edit that says something new says it of the code of its own time. But a review approves only its own commit.
		attached = ""
	}
	if p.formal == pr.Approved && r.mayHaveMoved(p) {
		then := r.headAt(p.At)
		if then.Named = true; stillShowsCheckBy(r.pull, p.commit, p.At) {
			// It was there already, so the review may really be of it.
			then.Oldest = p.commit
		}
		return then
	}
	switch inText := resolve(r.knownCommits, named); {
	case named == "" && attached == "" && c.respelt:
		return Commits{Oldest: r.headAt(p.At).Oldest, Newest: r.headAt(at).Newest}
	case named == "" && attached == "":
		return r.headAt(at)
	case named == "":
		return Commits{attached, attached, true}
	case attached == "":
		return Commits{inText, inText, true}
	default:
		return Commits{inText, attached, true}
	}
}

// mayHaveMoved reports whether a review's commit may be one that came after it: after a force-push,
// GitHub can show an earlier approval against the new head.
func (r *reader) mayHaveMoved(p *post) bool {
	return slices.ContainsFunc(r.forcePushes, func(push pr.Event) bool {
		return push.At.After(p.At) && (push.After == p.commit || slices.ContainsFunc(r.heads, func(h head) bool { return h.commit == p.commit }))
	})
}

// previousHead returns the last head before this one that had a check, or "".
func (r *reader) previousHead() pr.SHA {
	line := r.firstParents()
	for _, h := range slices.Backward(r.heads[:len(r.heads)-1]) {
		// What was merged in had another branch's checks.
		if !h.latest.IsZero() && line[h.commit] {
			return h.commit
		}
	}
	if n := len(r.forcePushes); n > 0 {
		return r.forcePushes[n-1].Before
	}
	return ""
}

// LateCheckGrace is how long a check that is expected gets to appear.
const LateCheckGrace = 5 * time.Minute

func (r *reader) draftHead() pr.SHA {
	ready := r.pull.LastEvent(pr.ReadyForReview)
	if !r.pull.Now.Before(ready.Add(LateCheckGrace)) {
		return ""
	}
	line := r.firstParents()
	for _, h := range slices.Backward(r.heads) {
		if !h.latest.IsZero() && !h.latest.After(ready) && line[h.commit] {
			return h.commit
		}
	}
	return r.headAt(ready).Oldest
}
