package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

const (
	onComment = review.OnComment
	onReview  = review.OnReview
	onInline  = review.OnInline
)

// post is a comment, a review's body or a comment in a thread.
type post struct {
	pr.Post
	surface review.Surface
	formal  pr.ReviewState
	// commit is the one that GitHub attaches to a review or to a thread's first comment.
	commit pr.SHA
	review int64
	thread *pr.Thread
	reply  bool
	// hasThreads is set for a review that opened any.
	hasThreads bool
}

func postsOf(p *pr.PullRequest) []*post {
	var posts []*post
	for _, c := range p.Comments {
		// What another's edit has made to look like state may have been a finding.
		if !isState(c.Body) || (c.Tampered() && !c.Author.Is(p.Viewer)) {
			posts = append(posts, &post{Post: c.Post, surface: onComment})
		}
	}
	opened, reviewed := map[int64]bool{}, map[int64]pr.SHA{}
	for _, r := range p.Reviews {
		if r.State == pr.Commented && r.Body == "" {
			reviewed[r.ID] = r.Commit
		}
	}
	for i := range p.Threads {
		thread := &p.Threads[i]
		first := thread.Comments[0]
		opened[first.Review] = true
		opener := &post{Post: first.Post, surface: onInline, thread: thread, commit: thread.Commit, review: first.Review}
		if commit := reviewed[first.Review]; commit != "" && commit != thread.Commit {
			// It may be a later reply that came first when the comments before it were deleted.
			opener.commit = ""
		}
		posts = append(posts, opener)
		for _, c := range thread.Comments[1:] {
			posts = append(posts, &post{Post: c.Post, surface: onInline, thread: thread, review: c.Review, reply: true})
		}
	}
	for _, r := range p.Reviews {
		// A reply in a thread comes wrapped in an empty review.
		if wrapper := r.State == pr.Commented && r.Body == "" && !opened[r.ID] && !r.Tampered(); !wrapper {
			posts = append(posts, &post{Post: r.Post, surface: onReview, formal: r.State, commit: r.Commit, review: r.ID, hasThreads: opened[r.ID]})
		}
	}
	return posts
}

// isState reports whether a text is a status comment, ours or that of an earlier owner of the loop.
func isState(body string) bool { return strings.HasPrefix(body, MarkerPrefix+string(StatePost)+" v") }

func (p *post) source() Source {
	s := Source{Medium: InPost, Surface: p.surface, ID: p.ID, URL: p.URL, PostedAt: p.At, EditedAt: p.EditedAt, SubmittedIn: p.review, Thread: p.thread, IsReply: p.reply, Tampered: p.Tampered()}
	if !p.reply {
		s.Review = p.review
	}
	return s
}

// readPost returns a post's events.
func (r *reader) readPost(p *post) []*Event {
	by := r.author(p.Author)
	ours := p.Author.Is(r.pull.Viewer) || by.IsActor
	counts := by.Trusted || (by.App && p.surface != onComment)
	if marker, marked := markerOf(p.Body); marked && ours {
		r.posted[marker] = p.Post
	}
	switch {
	case p.formal == pr.Dismissed:
		return append(r.leftOfApproval(*p), &Event{Kind: Dismissed, By: by, At: Position{At: p.At}, Source: p.source()})
	case !counts && !ours && !by.OnlyAuthor && !r.wasAdmitted(p.ID):
		return []*Event{{Kind: Notice, By: by, At: Position{At: p.At}, Source: p.source(), Ignored: whyUntrusted(by)}}
	}
	var events []*Event
	for _, c := range r.datedClaims(p, by) {
		e := &c.Event
		e.By, e.Source = by, p.source()
		if p.surface == onComment {
			e.At.Comment = p.ID
		}
		if e.Ignored = r.whyIgnored(e, p, counts); (e.Ignored == "" && r.isAboutCode(e)) || r.mayPromise(e) {
			e.Commits = r.commitsOf(p, c)
			if e.Kind == Raise && !e.Commits.MayBe(r.pull.Head) {
				e.AlsoOf = []pr.SHA{r.headThen(e), r.headBeforeEdit(p, e)}
			}
		}
		events = append(events, e)
	}
	return events
}

// leftOfApproval returns the findings, holds, doubts, pauses and resumptions in an approval that was dismissed, as a mere push can do.
// Dismissing a change request is a writer's decision, and leaves nothing.
func (r *reader) leftOfApproval(p post) []*Event {
	if (p.Body == "" && !p.Tampered()) || !slices.ContainsFunc(r.pull.Events, func(e pr.Event) bool { return e.Review == p.Node && e.Was == pr.Approved }) {
		return nil
	}
	p.formal = pr.Approved
	return slices.DeleteFunc(r.readPost(&p), func(e *Event) bool {
		return e.Finding == nil && e.Kind != Doubt && e.Kind != Aside && (e.Kind != Order || (e.Command.Verb != Pause && e.Command.Verb != Resume))
	})
}

func (r *reader) wasAdmitted(post int64) bool { return slices.Contains(r.sources.Admitted, post) }

func whyUntrusted(by *Author) Ignored {
	if by.App {
		return UnnamedApp
	}
	return NoAccess
}

func (r *reader) whyIgnored(e *Event, p *post, counts bool) Ignored {
	switch {
	case e.Kind == Mention, e.Kind == Answer:
	case e.Kind == Request && !r.mayAsk(e.By), e.Kind == Order && e.Command.Denied && !e.By.Is(r.pull.Author):
		return NoAccess
	case p.Minimized && e.Kind.IsAssent() && !e.Formal:
		return HiddenComment
	case e.Kind == Request, e.Kind == Order, r.wasAdmitted(p.ID), e.By.Is(r.pull.Author) && slices.Contains([]Kind{Hold, Release, Aside}, e.Kind):
	case e.By.OnlyAuthor:
		return AuthorsWords
	case !counts:
		return whyUntrusted(e.By)
	}
	return ""
}

// isAboutCode reports whether an event's commit matters. Finding out can take a request.
func (r *reader) isAboutCode(e *Event) bool {
	switch e.Kind {
	case Request:
		return r.policy.Carries() || !e.At.At.Before(r.heads[0].latest)
	case Raise, Hold, Mention, Release:
		return true
	case Aside:
		return !e.By.OnlyAuthor
	}
	return e.Kind.IsStatement() && (e.Kind != Notice || !e.By.IsBot() || e.Source.Surface == onReview)
}

// mayPromise reports whether an event speaks of work to come, so that it matters what has been pushed since.
func (r *reader) mayPromise(e *Event) bool {
	return e.Reading != nil && e.Reading.Tone.Proposes && (e.Kind == Answer || e.IsOffer() || e.By.IsFixer)
}
