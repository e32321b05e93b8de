package replay

import (
	"slices"
	"time"

	"reviewloop/internal/change"
	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/verdict"
)

// The loop never ran on these pull requests. This file assumes what it would have done: its requests, deferrals and short waits.

// grace covers the waits that end by themselves, such as that before approval words count.
const grace = 5 * time.Minute

// judge reads the record and returns the verdict. It returns the facts that it lacked.
func (ev *evaluation) judge() []evidence.Need {
	settings := *ev.policy
	if settings.QuietPeriod > 0 {
		// The grace period is made up, so it must not count towards the quiet period.
		settings.QuietPeriod += grace
	}
	ev.record = ev.read(&settings)
	memory := verdict.Memory{Requests: assumeRequests(ev.record)}
	ev.verdict, ev.deferred = verdict.Judge(ev.record, &settings, memory), nil
	missing := slices.Concat(ev.record.Lookups.Missing, ev.verdict.Lookups.Missing, ev.compareFindings())
	for _, nit := range ev.verdict.OpenNits() {
		if ev.wouldDefer(nit) {
			ev.deferred = append(ev.deferred, nit.ID)
			ev.record.Events = append(ev.record.Events, &evidence.Event{
				Kind: evidence.Answer, By: new(evidence.Author), At: evidence.Position{At: ev.record.Pull.Now},
				Reply: &evidence.Reply{Action: review.Deferred, Finding: nit.ID, Ours: true},
			})
		}
	}
	if len(ev.deferred) > 0 {
		ev.verdict = verdict.Judge(ev.record, &settings, memory)
	}
	return append(missing, ev.verdict.Lookups.Missing...)
}

// read returns the record of the pull request as if it had been left open and untouched for the grace.
func (ev *evaluation) read(settings *policy.Policy) *evidence.Record {
	pull := *ev.atEnd
	pull.State, pull.Draft, pull.Now = pr.Open, false, pull.Now.Add(grace)
	ev.facts.Actor = new(ev.actor(settings))
	// Where anyone may answer, a top-level finding counts only after the first request. The loop would have made one at once.
	const assumed = -1
	if len(settings.Reviewers) > 0 && !settings.NamesReviewers() && !slices.ContainsFunc(pull.Comments, func(c pr.Comment) bool {
		return settings.Reviewers[0].TriggeredBy(c.Body) && (c.Author.Is(pull.Viewer) || ev.history.canWrite(c.Author))
	}) {
		trigger := pr.Post{ID: assumed, Author: pull.Viewer, Body: settings.Reviewers[0].Command, At: pull.CreatedAt.Add(-time.Second)}
		pull.Comments = append([]pr.Comment{{Post: trigger}}, pull.Comments...)
	}
	record := evidence.Read(&pull, settings, ev.sources())
	record.Events = slices.DeleteFunc(record.Events, func(e *evidence.Event) bool { return e.Kind == evidence.Request && e.Source.ID == assumed })
	return record
}

// assumeRequests returns the request that each reviewer had open on the last head.
//
// That is the last real one, if it was for this head. Otherwise a reviewer who approved the head is taken to have been
// asked just before it first spoke about it, with no deadline, and that request is added to the record. One who did not
// approve is not asked, so that its silence ends nothing.
func assumeRequests(record *evidence.Record) map[string]verdict.Request {
	requests, head := map[string]verdict.Request{}, record.Pull.Head
	record.Panel.Reviewers, record.Panel.Finals = slices.Clone(record.Panel.Reviewers), slices.Clone(record.Panel.Finals)
	for _, group := range [][]policy.Reviewer{record.Panel.Reviewers, record.Panel.Finals} {
		for i := range group {
			r := &group[i]
			last := lastRequest(record, r.Name)
			switch first := firstWordsIfApproving(record, r); {
			case last != nil && last.Commits.Are(head) && !last.At.At.Before(record.MovedAt):
				requests[r.Name] = verdict.Request{Position: last.At, Deadline: last.At.At.Add(r.Timeout)}
			case first != nil:
				at := evidence.Position{At: pr.Later(first.At.At.Add(-time.Second), record.MovedAt)}
				if last != nil && last.At.After(at) {
					at = last.At
				}
				insert(record, &evidence.Event{
					Kind: evidence.Request, By: new(evidence.Author), At: at, Asks: []string{r.Name}, Commits: evidence.Commits{Oldest: head, Newest: head},
				})
				r.Timeout = record.Pull.Now.Sub(at.At)
				requests[r.Name] = verdict.Request{Position: at, Deadline: record.Pull.Now}
			case r.Optional:
				// The verdict excuses an optional reviewer who is unasked only if it could not be asked.
				record.OutOfQuota = append(record.OutOfQuota, r.Name)
			}
		}
	}
	return requests
}

func lastRequest(record *evidence.Record, reviewer string) *evidence.Event {
	for _, e := range slices.Backward(record.Of(evidence.Request)) {
		if slices.Contains(e.Asks, reviewer) {
			return e
		}
	}
	return nil
}

// firstWordsIfApproving returns a reviewer's first statement that may be about the head, if any of them is an approval.
func firstWordsIfApproving(record *evidence.Record, r *policy.Reviewer) (first *evidence.Event) {
	standing := verdict.Standing{Reviewer: r}
	for _, e := range record.Events {
		if e.Ignored != "" || !e.Kind.IsStatement() || !standing.IsAnsweredBy(e.By) || !e.Commits.MayBe(record.Pull.Head) {
			continue
		}
		if first == nil {
			first = e
		}
		if e.Kind == evidence.Approve && e.Commits.Are(record.Pull.Head) {
			return first
		}
	}
	return nil
}

// insert puts an event into the record, behind all that are not later.
func insert(record *evidence.Record, e *evidence.Event) {
	i := slices.IndexFunc(record.Events, func(other *evidence.Event) bool { return other.After(e) })
	if i < 0 {
		i = len(record.Events)
	}
	record.Events = slices.Insert(record.Events, i, e)
}

// wouldDefer reports whether the settings would put an open nit into the follow-up issue, and neither ask about it nor fix it.
func (ev *evaluation) wouldDefer(nit *verdict.Finding) bool {
	takes := func(fixer policy.Fixer) bool { return nit.Suits(fixer.Method) }
	fixable := !ev.atEnd.Fork && nit.Answer == nil && ev.verdict.Orders.Merge == nil && slices.ContainsFunc(ev.policy.Fixers, takes)
	return ev.policy.Nits == policy.DeferNits || (ev.policy.Nits == policy.FixNits && !fixable)
}

// compareFindings notes for each finding whether its place was changed afterwards, whatever closed it. It returns the facts that it lacked.
func (ev *evaluation) compareFindings() []evidence.Need {
	q := ev.record.Inquiry()
	ev.changed = map[*evidence.Event]change.Comparison{}
	for _, e := range ev.record.Of(evidence.Raise) {
		if ev.changed[e] = change.Same; mayHaveChanged(e, ev.atEnd.Head) {
			ev.changed[e] = q.Compare(evidence.PlaceOf(e), e.Commits.Newest, ev.atEnd.Head)
		}
	}
	return q.Missing
}

// mayHaveChanged reports whether only a diff can tell that a finding's place is as it was.
func mayHaveChanged(raise *evidence.Event, head pr.SHA) bool {
	thread := raise.Source.Thread
	return !raise.Commits.MayBe(head) && (thread == nil || thread.LastLine == 0 || thread.Outdated)
}
