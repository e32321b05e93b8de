package loop

import (
	"cmp"
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// conversation is the pull request's posts, sorted into ours, triggers and responses.
type conversation struct {
	// responses are ordered by when they count.
	responses []*response
	byAuthor  map[pr.Account][]*response
	byThread  map[*pr.Thread][]*response
	// openers maps a review to the threads that it opened.
	openers  map[int64][]*response
	triggers []pr.Post
	posted   map[Marker]bool
	mentions []time.Time
}

// response is a post that is neither ours, a trigger nor a command. Whether it counts is asked later, and only if it matters.
type response struct {
	pr.Post
	surface review.Surface
	formal  pr.ReviewState
	// commit is the one that GitHub attaches to a review or a thread.
	commit pr.SHA
	thread *pr.Thread
	reply  bool
	// A reviewer's check or reaction stands in as a response, with its reading set in advance.
	check, reaction bool
	reading         *review.Reading
}

// when is the time at which it counts: for a top-level comment, that of its author's last edit.
func (r *response) when() time.Time {
	if r.surface == review.OnComment && !r.Tampered() {
		return r.WrittenAt()
	}
	return r.At
}

// follows reports whether it counts later than a mark. Within the mark's second only comments have an order.
func (r *response) follows(m Mark) bool {
	if when := r.when(); !when.Equal(m.At) {
		return when.After(m.At)
	}
	return r.surface == review.OnComment && m.Comment != 0 && r.ID > m.Comment
}

func byTime(a, b *response) int { return a.when().Compare(b.when()) }

func (d *decider) conversation() *conversation {
	if d.talk != nil {
		return d.talk
	}
	t := &conversation{
		byAuthor: map[pr.Account][]*response{},
		byThread: map[*pr.Thread][]*response{},
		openers:  map[int64][]*response{},
		posted:   map[Marker]bool{},
	}
	d.talk = t
	d.readComments(t)
	d.readThreads(t)
	for _, r := range d.pull.Reviews {
		// A reply in a thread comes wrapped in an empty review.
		wrapper := r.State == pr.Commented && r.Body == "" && len(t.openers[r.ID]) == 0
		command := r.State == pr.Commented && opensWith(r.Body, commandWord) && len(t.openers[r.ID]) == 0
		if command {
			d.note("A `/reviewloop` command in a review does nothing: write it as a comment.")
		} else if !wrapper && r.State != pr.Dismissed {
			t.responses = append(t.responses, &response{Post: r.Post, surface: review.OnReview, formal: r.State, commit: r.Commit})
		}
	}
	t.responses = slices.DeleteFunc(t.responses, d.byFixer)
	slices.SortStableFunc(t.responses, byTime)
	for _, r := range t.responses {
		t.byAuthor[r.Author] = append(t.byAuthor[r.Author], r)
		if r.thread != nil {
			t.byThread[r.thread] = append(t.byThread[r.thread], r)
		}
	}
	return t
}

func (d *decider) readComments(t *conversation) {
	for _, c := range d.pull.Comments {
		switch m, ours := d.ours(c.Post); {
		case d.isTrigger(c.Body) && m.Kind != KindMention:
			t.triggers = append(t.triggers, c.Post)
		case ours:
			t.posted[m] = true
			if m.Kind == KindMention {
				t.mentions = append(t.mentions, c.At)
			}
		case !opensWith(c.Body, commandWord):
			t.responses = append(t.responses, &response{Post: c.Post, surface: review.OnComment})
		}
	}
}

func (d *decider) readThreads(t *conversation) {
	for i := range d.pull.Threads {
		thread := &d.pull.Threads[i]
		for n, c := range thread.Comments {
			if m, ours := d.ours(c.Post); ours {
				t.posted[m] = true
				continue
			}
			r := &response{Post: c.Post, surface: review.OnInline, thread: thread, reply: n > 0}
			if n == 0 {
				r.commit = thread.Commit
				t.openers[c.Review] = append(t.openers[c.Review], r)
			}
			t.responses = append(t.responses, r)
		}
	}
}

func (d *decider) isTrigger(body string) bool {
	return slices.ContainsFunc(d.policy.Reviewers, func(r Reviewer) bool { return r.triggeredBy(body) })
}

// byFixer reports whether the agent that we mention wrote this as a fixer. An
// agent that is also the reviewer is the fixer from a mention until the next
// request, unless it gives a verdict that names this head. Opening a thread is always a reviewer's act.
func (d *decider) byFixer(r *response) bool {
	isFixer := func(f Fixer) bool { return slices.ContainsFunc(f.Logins, r.Author.Matches) }
	if !slices.ContainsFunc(d.policy.Fixers, isFixer) || (r.thread != nil && !r.reply) {
		return false
	}
	var mention, trigger time.Time
	for _, at := range d.talk.mentions {
		if !at.After(r.At) {
			mention = at
		}
	}
	reviewer := d.reviewerOf(r.Author)
	if mention.IsZero() || reviewer == nil {
		return !mention.IsZero()
	}
	for _, p := range d.talk.triggers {
		if !p.At.After(r.At) && d.trusts(p) {
			trigger = p.At
		}
	}
	for _, e := range d.pull.Events {
		if e.Kind == pr.ReviewRequested && sameReviewer(e.Reviewer, reviewer.Target) && !e.At.After(r.At) {
			trigger = later(trigger, e.At)
		}
	}
	return !trigger.After(mention) && (!d.read(r).Verdict || !d.namesHead(r))
}

// trusts reports whether a trigger has any effect.
func (d *decider) trusts(trigger pr.Post) bool {
	return !trigger.Tampered() && (trigger.Author.Is(d.pull.Viewer) || d.counts(trigger, review.OnComment))
}

func (d *decider) comment(id int64) *pr.Comment {
	i, found := slices.BinarySearchFunc(d.pull.Comments, id, func(c pr.Comment, id int64) int { return cmp.Compare(c.ID, id) })
	if !found {
		// Imported comments need not be in the order of their IDs.
		if i = slices.IndexFunc(d.pull.Comments, func(c pr.Comment) bool { return c.ID == id }); i < 0 {
			return nil
		}
	}
	return &d.pull.Comments[i]
}

// text is the whole input of a classification.
type text struct {
	preset  *review.Preset
	surface review.Surface
	body    string
}

// read classifies a response with its author's preset.
func (d *decider) read(r *response) *review.Reading {
	if r.reading != nil {
		return r.reading
	}
	key := text{surface: r.surface, body: r.Body}
	if reviewer := d.reviewerOf(r.Author); reviewer != nil {
		key.preset = reviewer.Preset
	}
	if r.reading = d.facts.readings[key]; r.reading == nil {
		reading := review.Classify(key.preset, key.surface, key.body)
		r.reading, d.facts.readings[key] = &reading, &reading
	}
	return r.reading
}

// namesHead reports whether a response names this head and no other commit.
func (d *decider) namesHead(r *response) bool {
	return !d.namesOther(r) && (r.commit != "" || d.read(r).Commit != "")
}

func (d *decider) namesOther(r *response) bool {
	if r.commit != "" && r.commit != d.pull.Head {
		return true
	}
	named := d.read(r).Commit
	return named != "" && !d.pull.Head.NamedBy(named)
}

// approves reports whether a response, taken alone, is its author's approval.
func (d *decider) approves(r *response) bool {
	if r.surface == review.OnInline || r.formal == pr.ChangesRequested || d.read(r).Cursory {
		return false
	}
	return r.formal == pr.Approved || (d.read(r).Label == review.Approval && !r.Tampered() && !r.Minimized)
}
