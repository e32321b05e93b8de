package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file takes the parts of a preset's review together. A bot spreads one review over threads, a summary,
// a check and a reaction, and no part approves while another objects.

// A bot may also review unasked, and then only the time tells its reviews apart.
const (
	longestReview = 15 * time.Minute
	// PostingTime is how long it takes to post a review that is finished.
	PostingTime = 2 * time.Minute
)

// reviewParts are the events that may be of one review.
type reviewParts []*Event

// partsWith returns what an event's author has said of what may be the same commit, between the same two requests.
func partsWith(part *Event, events []*Event) reviewParts {
	var before, after *Event
	for _, e := range events {
		switch {
		case !e.isFor(part.By) || e.Ignored != "" || !e.MayShareCommit(part):
		case !e.After(part):
			before = e
		case after == nil:
			after = e
		}
	}
	var parts reviewParts
	for _, e := range events {
		// A reply is talk, unless it raises a blocker while the review is being posted.
		isTalk := e.Source.IsReply && (!e.blocks() || e.At.At.Sub(part.At.At).Abs() > PostingTime)
		if e.By != part.By || isTalk || !e.MayShareCommit(part) {
			continue
		}
		between := (before == nil || !before.After(e)) && (after == nil || after.After(e))
		// The loop answers a refusal at once, by asking again, while the rest of that review may be on its way.
		justBefore := e.refuses() && e.Source.Surface != part.Source.Surface && part.After(e) && part.At.At.Sub(e.At.At) <= PostingTime
		if between || justBefore {
			parts = append(parts, e)
		}
	}
	return parts
}

func (parts reviewParts) any(test func(*Event) bool) bool { return slices.ContainsFunc(parts, test) }

// explain reports whether a summary's words against the change may only sum up what its author calls a blocker.
// A review's body speaks only of that review's threads.
func (parts reviewParts) explain(summary *Event) bool {
	standsApart := summary.Source.Review == 0 || summary.By.Preset.Streams
	ofWhole := summary.Finding != nil && summary.Finding.ofWhole
	return parts.any(func(e *Event) bool {
		// What block-on has made a nit does not account for a word not to merge.
		grave := e.Kind == Raise && !e.Source.IsReply && e.Finding.CalledBlocker && !e.Finding.sumsUp && (e.blocks() || !ofWhole)
		return grave && (e.SharesPost(summary) || (standsApart && e.At.At.Sub(summary.At.At).Abs() <= longestReview))
	})
}

// reserve reports whether a summary says more against the change than the findings explain.
func (parts reviewParts) reserve() bool {
	return parts.any(func(e *Event) bool {
		return e.Kind.IsStatement() && e.Reading != nil && e.Reading.Reserves && (e.Reading.Cursory || !parts.explain(e))
	})
}

// threads counts the threads that are still there.
func (parts reviewParts) threads() int {
	return len(slices.DeleteFunc(slices.Clone(parts), func(e *Event) bool { return e.Source.Surface != onInline || !e.Kind.IsStatement() }))
}

// refuses reports whether it is a summary's own objection, or its word that too little was read.
func (e *Event) refuses() bool {
	return (e.Finding != nil && e.Finding.sumsUp) || (e.Reading != nil && e.Reading.Reserves && e.Reading.Cursory)
}

// excludes reports whether it is the body of a review, and so speaks for no thread or body of another.
func (e *Event) excludes(other *Event) bool {
	return e.Source.Review != 0 && e.Text != "" && other.Source.Review != 0 && other.Source.Review != e.Source.Review
}

// announcesMore reports whether it is a summary that counts more threads than these.
func (e *Event) announcesMore(threads int) bool {
	return e.Kind.IsStatement() && e.Reading != nil && e.Reading.Announced > threads
}

func (e *Event) blocks() bool { return e.Finding != nil && e.Finding.Severity == review.Blocker }

// withoutExplainedObjections leaves out each objection in a summary that only sums up a blocker.
func withoutExplainedObjections(events []*Event) []*Event {
	return slices.DeleteFunc(slices.Clone(events), func(e *Event) bool {
		return e.Finding != nil && e.Finding.sumsUp && partsWith(e, events).explain(e)
	})
}

// weighReviews settles which of the bots' statements approve. It returns the keys of those
// that another part of their review keeps from it, for [Sources.BesideObjections].
func (r *reader) weighReviews(events []*Event) (besideObjections []string) {
	tallies := tallyReviews(events)
	for _, e := range events {
		if !e.By.IsBot() || e.Reading == nil || e.Formal {
			continue
		}
		var weigh func(statement *Event, parts reviewParts, remembered bool) bool
		switch {
		case e.Kind == Approve && (e.By.App || !e.By.Preset.AnswersAsActor):
			weigh = weighCleanVerdict
		case tallies[reviewOf(e.Source)].isOnlyNits(e):
			weigh = r.weighNits
		default:
			continue
		}
		// Weighing may change its kind, and so its key.
		key := e.RevisionKey()
		if weigh(e, partsWith(e, events), slices.Contains(r.sources.BesideObjections, key)) {
			besideObjections = append(besideObjections, key)
		}
	}
	return besideObjections
}

// weighCleanVerdict keeps a clean verdict from outvoting the rest of its review, and reports whether that objects.
func weighCleanVerdict(verdict *Event, parts reviewParts, remembered bool) bool {
	threads := parts.threads()
	began := pr.Sooner(verdict.Source.PostedAt, verdict.At.At.Add(-longestReview))
	near := slices.DeleteFunc(slices.Clone(parts), func(e *Event) bool {
		return e.At.At.Before(began) || e.At.At.Sub(verdict.At.At) > PostingTime
	})
	contradicts := func(e *Event) bool {
		// A review has one summary on each surface, so a second one is a new review.
		replaced := e.Source.Medium == verdict.Source.Medium && e.Source.Surface == verdict.Source.Surface
		return !replaced && (e.refuses() || e.announcesMore(threads))
	}
	switch {
	case near.any(contradicts), verdict.Source.Medium == InCheck && parts.reserve():
		verdict.Kind = Unclear
	case near.any(func(e *Event) bool { return e.Kind == Raise && e.blocks() && !verdict.excludes(e) }):
		verdict.BesideBlocker = true
	case remembered:
		verdict.Kind = Unclear
	default:
		return false
	}
	return true
}

// weighNits makes an approval of a finished review that has only nits, unless the rest of it objects, which it reports.
func (r *reader) weighNits(statement *Event, parts reviewParts, remembered bool) bool {
	bare := statement.Text == ""
	switch {
	case parts.any(func(e *Event) bool { return e.blocks() && !statement.excludes(e) }):
	case parts.reserve():
		statement.Kind = Unclear
	case bare && parts.any(func(e *Event) bool { return e.Kind == Outage }), remembered:
	case bare && r.mayGoOn(statement, parts):
		return false
	default:
		statement.Kind, statement.OnlyNits = Approve, true
		return false
	}
	return true
}

// mayGoOn reports whether a review without a summary may have more to come, or its check did not get to the end.
func (r *reader) mayGoOn(statement *Event, parts reviewParts) bool {
	preset := statement.By.Preset
	unfinished := func(check pr.Check) bool {
		return preset.OwnsCheck(check.Name) && check.State != pr.Passed && !r.isReplaced(check)
	}
	threads := parts.threads()
	expectsMore := func(e *Event) bool { return e.Kind == Working || e.announcesMore(threads) }
	return preset.Streams || parts.any(expectsMore) || (statement.Commits.MayBe(r.pull.Head) && slices.ContainsFunc(r.pull.Checks, unfinished))
}
