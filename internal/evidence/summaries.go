package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file weighs a preset's summary together with the findings of its review.

// withoutExplainedObjections leaves out each summary's objection that only sums up a blocker.
func withoutExplainedObjections(events []*Event) []*Event {
	return slices.DeleteFunc(slices.Clone(events), func(e *Event) bool { return e.Finding != nil && e.Finding.sumsUp && isExplained(e, events) })
}

// isExplained reports whether a summary comes with what its author calls a blocker. A review's body speaks only of that review's threads.
func isExplained(summary *Event, events []*Event) bool {
	// A bot may also review unasked, so only the time tells its reviews apart.
	const oneReview = 15 * time.Minute
	standsApart := summary.Source.Review == 0 || summary.By.Preset.Streams
	return slices.ContainsFunc(events, func(e *Event) bool {
		if e.Kind != Raise || !e.Finding.calledBlocker || e.Finding.sumsUp || e.Source.IsReply {
			return false
		} else if e.Finding.Severity != review.Blocker && summary.Finding != nil && summary.Finding.ofWhole {
			// block-on makes nits only of the findings that have a level.
			return false
		}
		return e.SharesPost(summary) || (standsApart && e.At.At.Sub(summary.At.At).Abs() <= oneReview && areOneAnswer(e, summary, events))
	})
}

// hasReservation reports whether the answer of which a statement is a part says more against the change than its findings explain.
func hasReservation(statement *Event, events []*Event) bool {
	return slices.ContainsFunc(events, func(e *Event) bool {
		return e.Kind.IsStatement() && e.Reading != nil && e.Reading.Reserves && areOneAnswer(e, statement, events) && !isExplained(e, events)
	})
}

// isBesideBlocker reports whether the answer of which a statement is a part has a blocker.
// A review with a summary of its own has no part in another review.
func isBesideBlocker(statement *Event, events []*Event) bool {
	standsApart := statement.Source.Review == 0 || statement.Text == ""
	return slices.ContainsFunc(events, func(e *Event) bool {
		blocks := e.Kind == Raise && e.Finding.Severity == review.Blocker && !e.Source.IsReply
		return blocks && (standsApart || e.Source.Review == 0) && areOneAnswer(e, statement, events)
	})
}

// areOneAnswer reports whether two events are by one reviewer, on what may be one commit, with no request to that reviewer between them.
func areOneAnswer(a, b *Event, events []*Event) bool {
	return a.By == b.By && a.Commits.MayBe(b.Commits.Newest) && !slices.ContainsFunc(events, func(request *Event) bool {
		asks := slices.ContainsFunc(request.Asks, func(name string) bool { return slices.Contains(a.By.Reviewers, name) })
		return asks && request.Ignored == "" && request.After(a) != request.After(b)
	})
}

// mayBeUnfinished reports whether a review without a summary may have more to come, or may have broken off.
func (r *reader) mayBeUnfinished(statement *Event, events []*Event) bool {
	preset := statement.By.Preset
	unfinished := func(check pr.Check) bool {
		replaced := slices.ContainsFunc(r.pull.Checks, func(other pr.Check) bool { return other.Name == check.Name && other.ID > check.ID })
		return preset.OwnsCheck(check.Name) && check.State != pr.Passed && !replaced
	}
	return preset.Streams || (statement.Commits.MayBe(r.pull.Head) && slices.ContainsFunc(r.pull.Checks, unfinished)) ||
		slices.ContainsFunc(events, func(e *Event) bool {
			return e.Kind == Outage && !statement.After(e) && areOneAnswer(e, statement, events)
		})
}

// discountChecks makes unclear each reviewer's clean check that goes with a summary which is not.
func discountChecks(events []*Event) {
	for _, e := range events {
		if e.Kind == Approve && e.Source.Medium == InCheck && hasReservation(e, events) {
			e.Kind = Unclear
		}
	}
}

// approveOnlyNits makes an approval of each finished review by a preset that found nothing but nits.
// It returns the keys of those that it would have, but for an objection elsewhere in the same answer.
func (r *reader) approveOnlyNits(events []*Event) (besideObjections []string) {
	type tally struct{ threads, nitThreads, ownNits, blockers int }
	type unit struct {
		id      int64
		surface review.Surface
	}
	unitOf := func(s Source) unit {
		if s.Review != 0 {
			return unit{s.Review, onReview}
		}
		return unit{s.ID, s.Surface}
	}
	tallies := map[unit]tally{}
	for _, e := range events {
		t := tallies[unitOf(e.Source)]
		switch inline := e.Source.Surface == onInline; {
		case e.Kind == Hold, e.Kind == Raise && e.Finding.Severity == review.Blocker:
			t.blockers++
		case e.Kind == Raise && inline:
			t.nitThreads++
		case e.Kind == Raise:
			t.ownNits++
		case e.Kind.IsStatement() && inline:
			t.threads++
		}
		tallies[unitOf(e.Source)] = t
	}
	for _, e := range events {
		if e.By.Preset == nil || e.Source.Surface == onInline || e.Reading == nil || !slices.Contains([]Kind{Object, Nitpick, Unclear, Notice}, e.Kind) {
			continue
		}
		switch t, reading := tallies[unitOf(e.Source)], e.Reading; {
		case t.blockers > 0 || t.nitThreads < t.threads || reading.Announced > t.threads || reading.Cursory:
		case e.Kind == Nitpick && reading.Verdict,
			t.threads > 0 && e.Text == "" && !r.mayBeUnfinished(e, events),
			t.threads > 0 && (reading.Summary || (e.Kind == Object && reading.Verdict)):
			switch key := e.RevisionKey(); {
			case isBesideBlocker(e, events):
				besideObjections = append(besideObjections, key)
			case hasReservation(e, events):
				e.Kind, besideObjections = Unclear, append(besideObjections, key)
			case slices.Contains(r.sources.BesideObjections, key):
			default:
				e.Kind, e.OnlyNits = Approve, true
			}
		}
	}
	return besideObjections
}
