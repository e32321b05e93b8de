package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file reads what is said without a post: in the timeline, a reviewer's check or a reaction.

func (r *reader) readTimeline() []*Event {
	var events []*Event
	for _, entry := range r.pull.Events {
		if entry.Kind == pr.ReviewDismissed && entry.Was == pr.Approved {
			by := r.author(entry.Reviewer.Account)
			events = append(events, &Event{Kind: Doubt, By: by, At: Position{At: entry.At}, Source: Source{Medium: InTimeline, URL: r.pull.URL}})
		}
		if entry.Kind != pr.ReviewRequested {
			continue
		}
		e := &Event{Kind: Request, At: Position{At: entry.At}, Source: Source{Medium: InTimeline, URL: r.pull.URL}}
		for _, reviewer := range r.panel.All() {
			if r.asks(entry, &reviewer) {
				e.Asks = append(e.Asks, reviewer.Name)
			}
		}
		if len(e.Asks) == 0 {
			continue
		}
		if e.By = r.author(entry.By); !e.By.App && !r.mayAsk(e.By) {
			e.Ignored = NoAccess
		} else if r.isAboutCode(e) {
			e.Commits = r.headAt(entry.At)
		}
		events = append(events, e)
	}
	return events
}

// asks reports whether a review request is for a reviewer. A team is also asked again through a member who has spoken for it, unless it is we
// who ask about their change request.
func (r *reader) asks(request pr.Event, reviewer *policy.Reviewer) bool {
	switch asked := request.Reviewer; {
	case asked.Is(reviewer.Target):
		return true
	case reviewer.Target.Team == "":
		return false
	case asked == pr.Reviewer{}:
		// A token that cannot see a team is shown a request for nobody.
		return request.By.Is(r.actor)
	}
	member := request.Reviewer.Account
	before := func(post pr.Post) bool { return post.Author.Is(member) && post.At.Before(request.At) }
	spoke := slices.ContainsFunc(r.pull.Reviews, func(review pr.Review) bool { return before(review.Post) }) ||
		slices.ContainsFunc(r.pull.Comments, func(c pr.Comment) bool { return before(c.Post) })
	objects := false
	for _, review := range r.pull.Reviews {
		if before(review.Post) && review.State != pr.Commented {
			objects = review.State == pr.ChangesRequested
		}
	}
	return spoke && (!objects || !request.By.Is(r.actor)) && r.speaksFor(reviewer, member)
}

// readChecks returns what each reviewer says through its own checks, which are about the head.
func (r *reader) readChecks() []*Event {
	var events []*Event
	for _, reviewer := range slices.Concat(r.panel.Reviewers, r.policy.OtherReviewers) {
		if reviewer.Preset == nil || len(reviewer.Logins) == 0 {
			continue
		}
		for _, check := range r.pull.Checks {
			if !reviewer.Preset.OwnsCheck(check.Name) {
				continue
			}
			replaced := r.isReplaced(check)
			// A newer run replaces a verdict, but closes no finding and ends no other run.
			events = append(events, slices.DeleteFunc(r.readCheck(&reviewer, check), func(e *Event) bool { return replaced && e.Kind != Raise && e.Kind != Working })...)
		}
	}
	return events
}

// isReplaced reports whether the head has a newer run of a check.
func (r *reader) isReplaced(check pr.Check) bool {
	return slices.ContainsFunc(r.pull.Checks, func(other pr.Check) bool {
		return other.Name == check.Name && other.IsStatus == check.IsStatus && other.By == check.By && other.ID > check.ID
	})
}

func (r *reader) readCheck(reviewer *policy.Reviewer, check pr.Check) []*Event {
	reading, ok := reviewer.Preset.ReadCheck(check)
	genuine := r.speaksFor(reviewer, check.By)
	if !ok || (!genuine && !reading.Working) {
		return nil
	}
	// No post has a negative ID.
	p := &post{Post: pr.Post{ID: -check.ID, URL: check.URL, Author: check.By, At: pr.Later(check.StartedAt, check.CompletedAt)}, surface: onReview}
	if !genuine {
		// A reviewer that runs as a workflow shows that it is at work under the workflow's name.
		p.Author = pr.ParseAccount(reviewer.Logins[0])
	}
	if p.At.IsZero() {
		p.At = pr.Later(r.heads[len(r.heads)-1].latest, r.pull.LastEvent(pr.BaseChanged).Add(time.Second))
	}
	by, text := r.author(p.Author), check.Title+check.Text
	claims := r.findingsIn(p, by, &reading, text)
	claims = slices.Concat(claims, r.objectionsIn(p, &reading), []*claim{statementOf(p, by, &reading, text, claims)})
	var events []*Event
	for _, c := range claims {
		c.settle(p, origin{})
		c.By, c.Source, c.Commits = by, p.source(), Commits{r.pull.Head, r.pull.Head, true}
		c.Source.Medium, c.Source.PostedAt, c.Source.Queued = InCheck, pr.Sooner(check.StartedAt, p.At), check.StartedAt.IsZero()
		events = append(events, &c.Event)
	}
	return events
}

// readReactions returns what each reviewer says by reacting to the pull request, or to the last trigger that asked it.
func (r *reader) readReactions(posts []*Event) []*Event {
	var events []*Event
	for _, reviewer := range r.panel.Reviewers {
		var last int64
		for _, e := range posts {
			if e.Kind == Request && e.Ignored == "" && slices.Contains(e.Asks, reviewer.Name) {
				last = max(last, e.At.Comment)
			}
		}
		reactions, url := r.pull.Reactions, r.pull.URL
		if i := slices.IndexFunc(r.pull.Comments, func(c pr.Comment) bool { return c.ID == last }); i >= 0 {
			reactions, url = slices.Concat(reactions, r.pull.Comments[i].Reactions), r.pull.Comments[i].URL
		}
		events = append(events, r.reactionsOf(&reviewer, reactions, url)...)
	}
	return events
}

// reactionsOf returns a preset's approvals and signs of work among some reactions.
func (r *reader) reactionsOf(reviewer *policy.Reviewer, reactions []pr.Reaction, url string) []*Event {
	if reviewer.Preset == nil {
		return nil
	}
	var events []*Event
	for _, reaction := range reactions {
		reading := reviewer.Preset.ReadReaction(reaction.Emoji)
		if (!reading.Working && reading.Label != review.Approval) || !r.speaksFor(reviewer, reaction.By) {
			continue
		}
		e := &Event{Kind: kindOf(new(post), &reading, nil), By: r.author(reaction.By), At: Position{At: reaction.At}, Reading: &reading}
		e.Source, e.Commits = Source{Medium: InReaction, Surface: onReview, URL: url}, r.headAt(reaction.At)
		events = append(events, e)
	}
	return events
}
