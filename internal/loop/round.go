package loop

import (
	"fmt"
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// finishRound carries a fixer's answer to the pull request: the push first, and only then the words.
func (d *decider) finishRound() *ruling {
	t := d.state.Task
	if t == nil || t.Work == nil {
		d.noteTree()
		return d.holds("No answer waits to be pushed.")
	}
	if t.Work.Commit != "" && !t.Pushed {
		if v := d.push(t); v != nil {
			return v
		}
	}
	if d.state.Task == nil {
		return d.reconsider()
	}
	v := going(WaitingFix, "Answering %s.", t.subject())
	for _, step := range []func(*ruling, *Task) *ruling{d.fileDeferred, d.reply, d.tidy} {
		if wait := step(v, t); wait != nil {
			return wait
		}
	}
	if t.Pushed && d.pull.Head == t.Head && d.pull.BranchTip == t.Work.Commit && !d.now.After(t.Deadline) {
		// The pull request follows its branch after a moment.
		return going(WaitingCI, "Waiting for GitHub to show the fix `%s` on the pull request.", t.Work.Commit.Short()).by(t.Deadline)
	}
	d.closeRound(t)
	return d.reconsider()
}

// push moves the branch. It gives nil once that has happened, or once the task is given up.
func (d *decider) push(t *Task) *ruling {
	p, commit := d.pull, t.Work.Commit
	key := "push-" + t.Key
	failure := d.failure(key)
	switch {
	case p.Head == commit || p.BranchTip == commit || (d.tried(key) && failure == nil):
		t.Pushed = true
	case p.Head != t.Head || p.BranchTip != t.Head:
		// Someone may have pushed on top of our commit before we could see it.
		if d.intent(key).Tries > 0 && d.facts.Landed == nil {
			return d.need(Need{Topic: NeedLanded, Name: string(commit)})
		}
		if t.Pushed = d.intent(key).Tries > 0 && *d.facts.Landed; !t.Pushed {
			return d.abandon(t)
		}
	case failure != nil && failure.Kind == pr.Stale:
		return going(Unavailable, "The branch moved during the push; a later tick goes on.")
	case failure != nil:
		if wait := d.abandon(t); wait != nil {
			return wait
		}
		return d.pushRefused(failure)
	case d.cannotPush() != "" && d.now.After(t.Deadline):
		return d.abandon(t)
	case d.cannotPush() != "":
		return d.needsSetup("Set `actor-token` on every step that runs reviewloop: the fix `%s` waits, since %s.", commit.Short(), d.cannotPush()).by(t.Deadline)
	default:
		v := going(WaitingFix, "Pushing the fix `%s`.", commit.Short())
		for i := range d.policy.Reviewers {
			if s := d.sit(&d.policy.Reviewers[i]); s.Channel.Inbox && s.turn.Request != nil && d.answer(s) == nil {
				if wait := d.tell(v, s, review.Pushing); wait != nil {
					return wait
				}
			}
		}
		return d.deliver(v, "the push of the fix", Push{ID(key), t.Head, commit})
	}
	return nil
}

// abandon drops a commit that will never be pushed.
func (d *decider) abandon(t *Task) *ruling {
	if wait := d.dropStaged(going(WaitingFix, "Dropping a fix that cannot be pushed."), t); wait != nil {
		return wait
	}
	d.state.Task = nil
	return nil
}

func (d *decider) dropStaged(v *ruling, t *Task) *ruling {
	key := "unstage-" + t.Key
	if t.Work.Ref != "" && !d.tried(key) {
		return v.doing(DeleteRef{ID(key), t.Work.Ref, t.Work.Commit})
	}
	t.Work.Ref = ""
	return nil
}

// reply answers each finding in its thread, and those without one in a single comment.
func (d *decider) reply(v *ruling, t *Task) *ruling {
	var messages []Message
	round := Message{Marker: Marker{KindRound, t.Key}, Text: "Replies to the findings on `" + t.Head.Short() + "` that have no thread:"}
	for _, item := range t.Items {
		m := Message{Marker: Marker{Kind(item.Action), t.Key + "-" + item.ID}, Thread: item.Thread, Text: d.verdictOn(t, item)}
		switch {
		case item.Action == "" || item.Private:
		case item.Thread == 0:
			round.Quotes = append(round.Quotes, Quote{Heading: code(item.Title) + ": " + m.Text, URL: item.URL, Text: item.Reply})
		case d.threadOf(item) != nil:
			m.Quotes = []Quote{{Text: item.Reply}}
			messages = append(messages, m)
		}
	}
	if len(round.Quotes) > 0 {
		messages = append(messages, round)
	}
	key := "replies-" + t.Key
	messages = slices.DeleteFunc(messages, func(m Message) bool { return d.conversation().posted[m.Marker] })
	if len(messages) == 0 {
		return nil
	}
	return d.deliver(v, "the replies to the findings", Post{ID(key), messages})
}

func (d *decider) verdictOn(t *Task, item Item) string {
	switch item.Action {
	case review.Fixed:
		return fmt.Sprintf("Fixed in %s.", t.Work.Commit)
	case review.Disputed:
		return "Not changed, for this reason. Please say if it still stands."
	case review.Unclear:
		return "Not changed, since it is unclear what is wanted. Please say more."
	}
	if d.state.FollowUp == nil {
		return "Deferred."
	}
	return "Deferred to " + d.state.FollowUp.Name + "."
}

func (d *decider) threadOf(item Item) *pr.Thread {
	i := slices.IndexFunc(d.pull.Threads, func(t pr.Thread) bool { return t.Comments[0].ID == item.Thread })
	if i < 0 {
		return nil
	}
	return &d.pull.Threads[i]
}

// tidy resolves the fixed threads and drops the staging ref. Neither is worth a stop.
func (d *decider) tidy(v *ruling, t *Task) *ruling {
	resolve := ResolveThreads{ID: ID("resolve-" + t.Key)}
	for _, item := range t.Items {
		ours := d.policy.Resolve == ResolveAll || (d.policy.Resolve == ResolveBots && item.By.App)
		if thread := d.threadOf(item); ours && item.Action == review.Fixed && thread != nil && !thread.Resolved && !d.answeredSince(thread, t) {
			resolve.Threads = append(resolve.Threads, thread.ID)
		}
	}
	if len(resolve.Threads) > 0 && !d.tried(resolve.Key()) {
		return v.doing(resolve)
	}
	if d.failure(resolve.Key()) != nil {
		d.note("Fixed threads were not resolved: that takes `contents: write`.")
	}
	return d.dropStaged(v, t)
}

// answeredSince reports whether someone has written in a thread after our reply.
func (d *decider) answeredSince(thread *pr.Thread, t *Task) bool {
	m, ours := d.ours(thread.Comments[len(thread.Comments)-1].Post)
	return !ours || !strings.HasPrefix(m.Key, t.Key)
}

// closeRound books what a finished round did.
func (d *decider) closeRound(t *Task) {
	s := d.state
	s.Task = nil
	d.head.Misses = slices.DeleteFunc(d.head.Misses, func(m Miss) bool { return m.Cause == t.Cause })
	if t.Pushed && d.pull.Head == t.Work.Commit {
		d.head.Leftover = t.Leftover
	}
	for _, item := range t.Items {
		if item.Twin == "" && t.Method != Defer && (item.Action != "" || t.Method != Apply) {
			d.historyOf(item.Print).Tries++
		}
		if item.Action != "" {
			d.book(t, item)
		}
	}
}

// passBack keeps what became of a finding for the next request to a reviewer outside GitHub.
func (d *decider) passBack(reviewer string, handled review.Handled) {
	if seat := d.state.Seats[reviewer]; seat != nil && handled.Ref != "" {
		handled.Reply = words.Clip(handled.Reply, 300)
		seat.Handled = newest(append(seat.Handled, handled), MaxTaskFindings)
	}
}

func (d *decider) book(t *Task, item Item) {
	if item.Thread == 0 && t.Head == d.pull.Head {
		put(&d.head.Answered, item.ID, Handling{item.Action, d.now, words.Clip(item.Reply, 400)})
	}
	d.passBack(item.Reviewer, review.Handled{Ref: item.Ref, Action: item.Action, Reply: item.Reply})
	f := Finding{ID: item.ID, Title: item.Title, URL: item.URL, Private: item.Private}
	if thread := d.threadOf(item); thread != nil {
		f.URL = thread.Comments[0].URL
	}
	switch tally := entry(&d.state.Tallies, item.Reviewer); item.Action {
	case review.Fixed:
		tally.Fixed++
	case review.Deferred:
		d.record(Entry{Verb: "deferred", Subject: f.link(), By: "reviewloop"})
	case review.Disputed:
		tally.Disputed++
		d.record(Entry{Verb: "disputed", Subject: f.link(), By: "the " + string(t.Method) + " fixer"})
		history := d.historyOf(item.Print)
		if item.Twin == "" {
			history.Disputes++
		}
		if history.Disputes > 1 {
			d.head.Stop = going(ChangesUnresolved, "Decide on finding `%s`, which %s holds to and the fixer has disputed twice: fix it, or comment `/reviewloop dismiss %s <reason>`.",
				item.ID, code(item.Reviewer), item.ID).kept()
		}
	}
}
