package evidence

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/change"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// Sources is where the facts beyond one observation come from.
type Sources struct {
	Facts *Facts
	// Cache stands in for the facts that have not been fetched.
	Cache Cache
	// HeadSeenAt is when a tick first saw the head, since the last force-push. It is zero where no tick looks.
	HeadSeenAt time.Time
	// Admitted are the posts that counted under earlier settings. They still block, and settle their author's own objections.
	Admitted []int64
	// PlanAnswers holds the [Event.RevisionKey] of each assent that was seen to answer a promise or an offer, which its author can remove.
	PlanAnswers []string
	// BesideObjections holds the keys of the presets' statements that would approve, but were seen beside an objection, which may since have been deleted or overwritten.
	BesideObjections []string
	// FormerActors are the accounts that owned actor-token before.
	FormerActors []pr.Account
	// Agent is what earlier ticks saw of the agent that we mention.
	Agent Agent
	// FindingPosts and FindingIDs name the top-level findings that have counted. None becomes a mere remark because
	// the first request is deleted, or because its author is no longer a reviewer.
	FindingPosts []int64
	FindingIDs   []string
}

// Facts holds what this run has fetched. Each is absent until a [Need] has asked for it.
type Facts struct {
	Actor       *pr.Account
	Writers     map[pr.Account]bool
	Teams       map[string]Team
	Revisions   map[Version][]pr.Revision
	Diffs       map[pr.Range]*pr.Diff
	Entries     map[Need]pr.Tree
	FirstStatus map[pr.SHA]time.Time
	Checks      map[pr.SHA]Checks
	// Classify is review.Classify, or something that remembers its results.
	Classify func(*review.Preset, review.Surface, string) *review.Reading

	worked
}

// NewFacts returns an empty set of facts.
func NewFacts() *Facts {
	type text struct {
		preset  *review.Preset
		surface review.Surface
		body    string
	}
	readings := map[text]*review.Reading{}
	return &Facts{
		Writers: map[pr.Account]bool{}, Teams: map[string]Team{}, Revisions: map[Version][]pr.Revision{}, Diffs: map[pr.Range]*pr.Diff{},
		Entries: map[Need]pr.Tree{}, FirstStatus: map[pr.SHA]time.Time{}, Checks: map[pr.SHA]Checks{},
		worked: worked{map[string]change.Comparison{}, map[string]bool{}},
		Classify: func(preset *review.Preset, surface review.Surface, body string) *review.Reading {
			key := text{preset, surface, body}
			if readings[key] == nil {
				readings[key] = new(review.Classify(preset, surface, body))
			}
			return readings[key]
		},
	}
}

// Team is a team's members, or why they cannot be read.
type Team struct {
	Members []pr.Account
	Problem string
}

// Version names a post as of one edit.
type Version struct {
	Node     pr.NodeID
	EditedAt int64 // In Unix seconds.
}

// Checks is the CI of one commit.
type Checks struct {
	Checks []pr.Check
	Runs   []pr.Run
}

// Began returns when the first of them did, or the zero time.
func (c Checks) Began() (first time.Time) {
	for _, run := range c.Runs {
		first = pr.Sooner(first, run.CreatedAt)
	}
	for _, check := range c.Checks {
		first = pr.Sooner(first, check.StartedAt)
	}
	return first
}

// Topic is a kind of fact.
type Topic string

// The topics, each named for its field of Facts.
const (
	NeedActor       Topic = "actor"
	NeedWriter      Topic = "writer"
	NeedTeam        Topic = "team"
	NeedRevisions   Topic = "revisions"
	NeedDiff        Topic = "diff"
	NeedEntries     Topic = "entries"
	NeedFirstStatus Topic = "first-status"
	NeedChecks      Topic = "checks"
)

// Need names one fact to fetch.
type Need struct {
	Topic   Topic
	Account pr.Account
	Version Version
	Range   pr.Range
	Commit  pr.SHA
	// Name is a team, a reviewer or a ticket. For NeedEntries it is the paths, with a NUL between them.
	Name string
	// Memo is what a reviewer's channel asked us to keep.
	Memo string
}

// Cache keeps facts between ticks, so that an idle tick needs no second request. Its JSON is stored.
// Nothing new is approved on its word: see [Lookups].
type Cache struct {
	Actor   Cached[pr.Account]              `json:"actor,omitzero"`
	Writers map[string]Cached[bool]         `json:"writers,omitempty"`
	Teams   map[string]Cached[[]pr.Account] `json:"teams,omitempty"`
	// Answers are to questions about commits and past edits, which never change. The key is a digest of the question.
	Answers map[string]json.RawMessage `json:"answers,omitempty"`
}

// Cached is a fact and when it was read.
type Cached[T any] struct {
	Value T         `json:"v"`
	At    time.Time `json:"at"`
}

const (
	// A cached account serves for cacheLife, or for cacheLifeUnderSuccess while our status is success.
	cacheLife             = 7 * 24 * time.Hour
	cacheLifeUnderSuccess = time.Hour
	// What the cache has no room for is fetched by every tick.
	keptWriters, keptAnswers = 500, 300
)

// Lookups says which facts a step used, and where it got them.
type Lookups struct {
	// Missing are the facts that it lacked. Its result is then not to be acted on.
	Missing []Need
	// Recalled are those that it took from the cache. They must be fetched before a success or a merge.
	Recalled []Need
	// Stale is set if the cache lacks or contradicts a fact that was fetched.
	Stale bool
	// used holds the accounts that were fetched, and every answer that was used.
	used Cache
}

// Join returns the lookups of two steps together.
func (l Lookups) Join(other Lookups) Lookups {
	l.Missing, l.Recalled = slices.Concat(l.Missing, other.Missing), slices.Concat(l.Recalled, other.Recalled)
	l.Stale = l.Stale || other.Stale
	l.used = other.used.over(l.used)
	return l
}

// Cache returns old, brought up to date and rid of the answers that are no longer used.
func (l Lookups) Cache(old Cache, now time.Time) Cache {
	old.Answers = nil
	next := l.used.over(old)
	if len(next.Writers) > keptWriters {
		maps.DeleteFunc(next.Writers, func(_ string, known Cached[bool]) bool { return now.Sub(known.At) >= cacheLife })
	}
	trim(next.Writers, keptWriters)
	trim(next.Answers, keptAnswers)
	return next
}

func (c Cache) over(old Cache) Cache {
	if c.Actor.At.IsZero() {
		c.Actor = old.Actor
	}
	return Cache{c.Actor, merged(old.Writers, c.Writers), merged(old.Teams, c.Teams), merged(old.Answers, c.Answers)}
}

func merged[V any](under, over map[string]V) map[string]V {
	if len(under)+len(over) == 0 {
		return nil
	}
	all := make(map[string]V, len(under)+len(over))
	maps.Copy(all, under)
	maps.Copy(all, over)
	return all
}

func trim[V any](m map[string]V, limit int) {
	if len(m) > limit {
		for _, key := range slices.Sorted(maps.Keys(m))[limit:] {
			delete(m, key)
		}
	}
}

// Inquiry answers questions that take facts beyond the observation, and notes its [Lookups]. Each step has its own.
type Inquiry struct {
	Lookups
	pull    *pr.PullRequest
	sources Sources
}

// NewInquiry returns an inquiry into one pull request.
func NewInquiry(pull *pr.PullRequest, sources Sources) *Inquiry {
	used := Cache{Writers: map[string]Cached[bool]{}, Teams: map[string]Cached[[]pr.Account]{}, Answers: map[string]json.RawMessage{}}
	return &Inquiry{Lookups: Lookups{used: used}, pull: pull, sources: sources}
}

// recall reports whether a cached fact can serve, and notes the need either way.
func (q *Inquiry) recall(need Need, readAt, notBefore time.Time) bool {
	life := cacheLife
	if q.pull.Status == pr.StatusSuccess && need.Topic != NeedActor {
		life = cacheLifeUnderSuccess
	}
	// A post can be a moment newer than the observation that shows it.
	if readAt.IsZero() || readAt.Before(notBefore) || q.pull.Now.Sub(readAt) >= life || readAt.After(q.pull.Now.Add(time.Minute)) {
		q.Missing = append(q.Missing, need)
		return false
	}
	q.Recalled = append(q.Recalled, need)
	return true
}

// Actor returns the owner of actor-token.
func (q *Inquiry) Actor() pr.Account {
	fresh, known := q.sources.Facts.Actor, q.sources.Cache.Actor
	switch {
	case fresh == nil && q.recall(Need{Topic: NeedActor}, known.At, time.Time{}):
		return known.Value
	case fresh == nil:
		return pr.Account{}
	case !fresh.Is(q.pull.Viewer):
		q.used.Actor, q.Stale = Cached[pr.Account]{*fresh, q.pull.Now}, q.Stale || !fresh.Is(known.Value)
	}
	return *fresh
}

// CanWrite reports whether a person has write access, as read no earlier than since.
func (q *Inquiry) CanWrite(who pr.Account, since time.Time) bool {
	if who.App || who.Login == "" {
		return false
	}
	known, cached := q.sources.Cache.Writers[who.Login]
	fresh, ok := q.sources.Facts.Writers[who]
	if !ok {
		return q.recall(Need{Topic: NeedWriter, Account: who}, known.At, since) && known.Value
	}
	q.used.Writers[who.Login] = Cached[bool]{fresh, pr.Later(q.pull.Now, since)}
	if cached {
		q.Stale = q.Stale || known.Value != fresh || known.At.Before(since)
	} else {
		q.Stale = q.Stale || len(q.sources.Cache.Writers) < keptWriters
	}
	return fresh
}

// Team returns a team's members as of the newest review at least, whose author may have just joined.
func (q *Inquiry) Team(name string) Team {
	var since time.Time
	if n := len(q.pull.Reviews); n > 0 {
		since = q.pull.Reviews[n-1].At
	}
	known := q.sources.Cache.Teams[name]
	fresh, ok := q.sources.Facts.Teams[name]
	switch {
	case !ok && q.recall(Need{Topic: NeedTeam, Name: name}, known.At, since):
		return Team{Members: known.Value}
	case ok && fresh.Problem == "":
		q.used.Teams[name] = Cached[[]pr.Account]{fresh.Members, pr.Later(q.pull.Now, since)}
		q.Stale = q.Stale || known.At.IsZero() || known.At.Before(since) || !slices.Equal(known.Value, fresh.Members)
	}
	return fresh
}

// answer settles a question whose answer never changes: by compute if that has its facts, else from the cache.
// Without either it returns the zero value, so that must be the answer that approves nothing.
func answer[T any](q *Inquiry, question []string, compute func(*fetcher) T) T {
	key := words.Digest(12, question...)
	cached, f := q.sources.Cache.Answers[key], &fetcher{Facts: q.sources.Facts, pull: q.pull}
	value := compute(f)
	if len(f.lacks) == 0 {
		// Plain data always encodes.
		q.used.Answers[key], _ = json.Marshal(value)
		roomy := cached != nil || len(q.sources.Cache.Answers) < keptAnswers
		q.Stale = q.Stale || (roomy && !slices.Equal(cached, q.used.Answers[key]))
		return value
	}
	var recalled, unknown T
	if cached == nil || json.Unmarshal(cached, &recalled) != nil {
		q.Missing = append(q.Missing, f.lacks...)
		return unknown
	}
	q.used.Answers[key], q.Recalled = cached, append(q.Recalled, f.lacks...)
	return recalled
}

// fetcher hands facts to one computation, and notes those that are absent.
type fetcher struct {
	*Facts
	pull  *pr.PullRequest
	lacks []Need
}

func fetch[K comparable, V any](f *fetcher, facts map[K]V, key K, need Need) V {
	value, ok := facts[key]
	if !ok {
		f.lacks = append(f.lacks, need)
	}
	return value
}

// Diff returns what to changes since its merge base with from. One that is not at hand reads as wholly unknown.
func (f *fetcher) Diff(from, to pr.SHA) *pr.Diff {
	if span := (pr.Range{From: from, To: to}); from != "" && to != "" {
		if diff := fetch(f, f.Diffs, span, Need{Topic: NeedDiff, Range: span}); diff != nil {
			return diff
		}
	}
	return &pr.Diff{Cut: true}
}

// ownDiff returns the pull request's own diff as it was at one commit.
func (f *fetcher) ownDiff(commit pr.SHA) *pr.Diff { return f.Diff(f.pull.BaseTip, commit) }

// Entries returns those of the paths that a commit has.
func (f *fetcher) Entries(commit pr.SHA, paths []string) pr.Tree {
	need := Need{Topic: NeedEntries, Commit: commit, Name: strings.Join(paths, "\x00")}
	return fetch(f, f.Facts.Entries, need, need)
}
