package evidence

import (
	"cmp"
	"slices"
	"time"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Record is all that GitHub shows of a pull request's review.
type Record struct {
	Pull  *pr.PullRequest
	Actor pr.Account
	Panel Panel
	// Events are in order. Within one second, a review's threads come before the review, and a finding before its statement.
	Events []*Event
	Signs  []Sign
	// Posted holds our own posts by their markers.
	Posted map[Marker]pr.Post

	// HeadSince is a time by which the head certainly stood, or zero. PreviousHead is the last before it that had a check.
	HeadSince    time.Time
	PreviousHead pr.SHA
	// DraftHead is the last head that had a check in the draft, for [LateCheckGrace] after that ended.
	DraftHead pr.SHA
	// MovedAt is the time of the last force-push or change of base, which voids every approval before it.
	MovedAt time.Time
	// Agent is what to remember for [Sources.Agent].
	Agent Agent
	// FixerPushes are the pushes that an agent which we mentioned has, or may have, made.
	FixerPushes []pr.Range
	// PlanAnswers holds the keys of the approvals that were taken for mere answers to an offer.
	PlanAnswers []string
	// BesideObjections is what to remember for [Sources.BesideObjections].
	BesideObjections []string
	// OutOfQuota names the reviewers whose quota the repository's shared record shows to be spent, where that was read.
	OutOfQuota []string

	Lookups      Lookups
	sources      Sources
	knownCommits []pr.SHA
	fixerLogins  []string
}

// Inquiry returns a new inquiry with the record's sources.
func (r *Record) Inquiry() *Inquiry { return NewInquiry(r.Pull, r.sources) }

// HasKeptLoop reports whether an account has a status comment here.
func (r *Record) HasKeptLoop(who pr.Account) bool {
	return slices.ContainsFunc(r.Pull.Comments, func(c pr.Comment) bool { return c.Author.Is(who) && isState(c.Body) })
}

// IsFixer reports whether an account is that of an agent which we have mentioned.
func (r *Record) IsFixer(who pr.Account) bool {
	return len(r.Agent.Mentions) > 0 && slices.ContainsFunc(r.fixerLogins, who.Matches)
}

// Of returns the events of one kind that are not ignored.
func (r *Record) Of(kind Kind) []*Event {
	var some []*Event
	for _, e := range r.Events {
		if e.Kind == kind && e.Ignored == "" {
			some = append(some, e)
		}
	}
	return some
}

// reader is the working memory of [Read].
type reader struct {
	*Inquiry
	policy *policy.Policy
	actor  pr.Account
	panel  Panel
	// fixerLogins are those of the agents that we mention, under any rule.
	fixerLogins []string

	heads        []head
	forcePushes  []pr.Event
	knownCommits []pr.SHA
	authors      map[pr.Account]*Author
	// lastWrote is when each account last wrote or edited. A permission read before then is out of date.
	lastWrote map[pr.Account]time.Time
	// admitted holds the accounts that have an admitted post.
	admitted map[pr.Account]bool
	posted   map[Marker]pr.Post
}

// Read returns the record of a pull request.
func Read(pull *pr.PullRequest, settings *policy.Policy, sources Sources) *Record {
	r := &reader{
		Inquiry: NewInquiry(pull, sources), policy: settings, forcePushes: forcePushes(pull), knownCommits: knownCommits(pull),
		authors: map[pr.Account]*Author{}, lastWrote: map[pr.Account]time.Time{}, admitted: map[pr.Account]bool{}, posted: map[Marker]pr.Post{},
		fixerLogins: slices.Concat(settings.FixerLogins(), settings.OtherFixers),
	}
	r.actor, r.panel, r.heads = r.Actor(), panelOf(r.Inquiry, settings), headsSinceForcePush(r.Inquiry)
	posts := postsOf(pull)
	for _, p := range posts {
		r.lastWrote[p.Author] = pr.Later(r.lastWrote[p.Author], p.WrittenAt())
		r.admitted[p.Author] = r.admitted[p.Author] || r.wasAdmitted(p.ID)
	}
	var events []*Event
	for _, p := range posts {
		events = append(events, r.readPost(p)...)
	}
	movedAt := pull.LastEvent(pr.ForcePushed, pr.BaseChanged)
	events = slices.Concat(events, r.readTimeline(), r.readChecks())
	backdateRespelt(events, movedAt)
	events = append(events, r.readReactions(events)...)
	sortEvents(events)
	// Weighing makes approvals, so it comes before all that guards against them.
	events = withoutExplainedObjections(events)
	besideObjections := r.weighReviews(events)
	agent := r.agent(events)
	fixerPushes := r.fixerPushes(agent.Mentions)
	r.ignoreFixers(events, agent, fixerPushes)
	r.recallPlanAnswers(events)
	discounted := discountGoAheads(events)
	markSeconds(events)
	r.ignoreRemarks(events)
	return &Record{
		Pull: pull, Actor: r.actor, Panel: r.panel, Events: events, Signs: r.signsOfWork(events), Posted: r.posted,
		HeadSince: r.heads[len(r.heads)-1].latest, PreviousHead: r.previousHead(), DraftHead: r.draftHead(), MovedAt: movedAt,
		PlanAnswers: discounted, BesideObjections: besideObjections, Agent: agent, FixerPushes: fixerPushes, Lookups: r.Lookups, sources: sources, knownCommits: r.knownCommits, fixerLogins: r.fixerLogins,
	}
}

func sortEvents(events []*Event) {
	rank := map[review.Surface]int{onInline: 1, onReview: 2, onComment: 3}
	slices.SortStableFunc(events, func(a, b *Event) int {
		if order := a.At.At.Compare(b.At.At); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(rank[a.Source.Surface], rank[b.Source.Surface]), cmp.Compare(a.Source.ID, b.Source.ID))
	})
}

// ignoreRemarks marks the findings without a thread that are mere remarks, by who made them and when.
func (r *reader) ignoreRemarks(events []*Event) {
	asked := len(r.policy.Reviewers) == 0
	formal := map[int64]bool{}
	for _, review := range r.pull.Reviews {
		formal[review.ID] = review.State == pr.ChangesRequested
	}
	for _, e := range events {
		asked = asked || (e.Kind == Request && e.Ignored == "")
		switch {
		case e.Kind != Raise || e.Ignored != "" || e.Source.Thread != nil || len(e.By.Reviewers) > 0 || formal[e.Source.Review]:
		case e.Finding.beforeMerge, slices.Contains(r.sources.FindingPosts, e.Source.ID), slices.Contains(r.sources.FindingIDs, e.Finding.IDs[0]):
		case r.policy.NamesReviewers(), !asked && e.Source.Surface == onComment:
			e.Ignored = MereRemark
		}
	}
}
