package githubsim

import (
	"cmp"
	"slices"
	"strings"
)

// The states of a review.
const (
	pending          = "PENDING"
	commented        = "COMMENTED"
	approved         = "APPROVED"
	changesRequested = "CHANGES_REQUESTED"
	dismissed        = "DISMISSED"
)

// Inline is a review's comment on the diff. It opens a thread.
type Inline struct {
	Path      string
	Line      int  // Zero for the whole file.
	StartLine int  // Zero unless it spans several lines.
	Left      bool // On the old side of the diff.
	Body      string
}

// Thread is a conversation on the diff. Its lines follow pushes, and are zero once it is outdated.
type Thread struct {
	Path       string
	Line       int
	StartLine  int
	Outdated   bool
	ResolvedBy string // Empty unless it is resolved.
	Comments   []Post
}

type thread struct {
	id              int64
	pull            *Pull
	origin          Inline
	commit          string // Where it was opened.
	blob            string // The file as it was there.
	line, startLine int
	outdated        bool
	resolvedBy      string
	comments        []*post
}

// Review reviews the head and returns the review's id. The state is approved,
// changes-requested, commented, or pending, which only its author can see.
func (p *Pull) Review(login, state, body string, inline ...Inline) int64 {
	return p.ReviewAt(p.Head(), login, state, body, inline...)
}

// ReviewAt is Review for any revision.
func (p *Pull) ReviewAt(revision, login, state, body string, inline ...Inline) int64 {
	defer p.w.write()()
	state = oneOf("review state", state, approved, changesRequested, commented, pending)
	r := p.draftReview(login, body, p.w.mustResolve(revision))
	for _, c := range inline {
		t := &thread{id: p.w.nextID(), pull: p, origin: c, commit: r.Commit}
		t.blob = p.blobOf(t, r.Commit)
		p.place(t)
		p.threads, p.w.threads[t.id] = append(p.threads, t), t
		t.add(r, c.Body)
	}
	if state != pending {
		p.submit(r, state)
	}
	return r.ID
}

// Submit publishes a pending review.
func (w *World) Submit(review int64, state string) {
	defer w.write()()
	r := w.mustPost(review)
	if r.State != pending {
		panic(misuse("post %d is not a pending review", review))
	}
	r.on.pull.submit(r, oneOf("review state", state, approved, changesRequested, commented))
}

// Dismiss dismisses an approval or a change request.
func (w *World) Dismiss(review int64, login string) {
	defer w.write()()
	r := w.mustPost(review)
	if r.State != approved && r.State != changesRequested {
		panic(misuse("post %d is neither an approval nor a change request", review))
	}
	r.on.pull.dismiss(r, login)
}

// Reply answers in the thread of an inline comment, and returns the reply's id.
// As on GitHub's page, it joins its author's pending review, or else makes an empty one.
func (w *World) Reply(comment int64, login, body string) int64 {
	defer w.write()()
	t := w.mustThread(comment)
	if i := slices.IndexFunc(t.pull.reviews, func(r *post) bool { return r.State == pending && r.Author == login }); i >= 0 {
		return t.add(t.pull.reviews[i], body).ID
	}
	return t.reply(login, body).ID
}

// Resolve resolves the thread of an inline comment, or opens it again if login is "".
func (w *World) Resolve(comment int64, login string) {
	defer w.write()()
	w.mustThread(comment).resolvedBy = login
}

// RequestReview asks an account, or a team as "acme/slug", for a review.
func (p *Pull) RequestReview(login, reviewer string) {
	defer p.w.write()()
	p.requestReview(login, reviewer)
}

// Reviews lists the reviews, pending ones too, oldest first.
func (p *Pull) Reviews() []Post {
	defer p.w.lock()()
	return each(p.reviews, (*post).view)
}

// Threads lists the threads, oldest first.
func (p *Pull) Threads() []Thread {
	defer p.w.lock()()
	return each(p.threads, func(t *thread) Thread {
		return Thread{t.origin.Path, t.line, t.startLine, t.outdated, t.resolvedBy, each(t.comments, (*post).view)}
	})
}

func (w *World) mustThread(comment int64) *thread {
	t := w.mustPost(comment).thread
	if t == nil {
		panic(misuse("post %d is not in a thread", comment))
	}
	return t
}

// visibleTo hides a pending review and its comments from all but their author.
func (p *post) visibleTo(login string) bool {
	return cmp.Or(p.review, p).State != pending || p.Author == login
}

func (p *Pull) draftReview(login, body, commit string) *post {
	r := p.w.newPost(kindReview, p.issue, login, body)
	r.State, r.Commit = pending, commit
	p.reviews = append(p.reviews, r)
	return r
}

// submit also answers the request to the reviewer and to the reviewer's teams.
func (p *Pull) submit(r *post, state string) {
	r.State, r.SubmittedAt, p.issue.updatedAt = state, p.w.now, p.w.now
	p.awaited = only(p.awaited, func(name string) bool {
		team, isTeam := strings.CutPrefix(name, Owner+"/")
		return name != r.Author && (!isTeam || !slices.Contains(p.w.teams[team], r.Author))
	})
	p.w.firePost(r, "submitted", r.Author)
	for _, t := range p.threads {
		for _, c := range t.comments {
			if c.review == r {
				p.w.firePost(c, "created", r.Author)
			}
		}
	}
}

func (p *Pull) dismiss(r *post, login string) {
	p.record("ReviewDismissedEvent", login, object{"previousReviewState": r.State, "review": object{"__typename": kindReview, "id": nodeID(kindReview, r.ID), "author": actorNode(r.Author)}})
	r.State, p.issue.updatedAt = dismissed, p.w.now
	p.w.firePost(r, "dismissed", login)
}

// requestReview does nothing while the same request is open.
func (p *Pull) requestReview(login, reviewer string) {
	if slices.Contains(p.awaited, reviewer) {
		return
	}
	p.awaited = append(p.awaited, reviewer)
	p.record("ReviewRequestedEvent", login, object{"requestedReviewer": reviewerNode(reviewer)})
	if team, ok := strings.CutPrefix(reviewer, Owner+"/"); ok {
		p.fire("review_requested", login, object{"requested_team": object{"slug": team}})
	} else {
		p.fire("review_requested", login, object{"requested_reviewer": userJSON(reviewer)})
	}
}

func (t *thread) add(review *post, body string) *post {
	c := t.pull.w.newPost(kindInline, t.pull.issue, review.Author, body)
	c.review, c.thread = review, t
	t.comments = append(t.comments, c)
	return c
}

func (t *thread) reply(login, body string) *post {
	r := t.pull.draftReview(login, "", t.pull.head)
	c := t.add(r, body)
	t.pull.submit(r, commented)
	return c
}

// blobOf is the file that a thread's side of the diff shows at a commit.
func (p *Pull) blobOf(t *thread, commit string) string {
	if t.origin.Left {
		commit = p.w.git.mergeBase(commit, p.baseTip())
	}
	return p.w.git.files(commit)[t.origin.Path].sha
}

// place finds a thread's lines on the head.
func (p *Pull) place(t *thread) {
	o, now := t.origin, p.blobOf(t, p.head)
	shift, intact := 0, now == t.blob
	if !intact && o.Line > 0 {
		shift, intact = p.w.git.follow(t.blob, now, cmp.Or(o.StartLine, o.Line), o.Line)
	}
	t.line, t.startLine, t.outdated = 0, 0, !intact
	if intact {
		t.line = o.Line + shift
		if o.StartLine > 0 {
			t.startLine = o.StartLine + shift
		}
	}
}
