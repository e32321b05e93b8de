package evidence

import (
	"slices"

	"reviewloop/internal/review"
)

// This file counts the findings of each review or top-level post.

// reviewKey names a review with its threads, or a post that is in none.
type reviewKey struct {
	id      int64
	surface review.Surface
}

func reviewOf(s Source) reviewKey {
	if s.Review != 0 {
		return reviewKey{s.Review, onReview}
	}
	return reviewKey{s.ID, s.Surface}
}

type tally struct{ threads, nitThreads, blockers int }

func tallyReviews(events []*Event) map[reviewKey]tally {
	tallies := map[reviewKey]tally{}
	for _, e := range events {
		t := tallies[reviewOf(e.Source)]
		switch inline := e.Source.Surface == onInline; {
		case e.blocks():
			t.blockers++
		case e.Kind == Raise && inline:
			t.nitThreads++
		case e.Kind.IsStatement() && inline:
			t.threads++
		}
		tallies[reviewOf(e.Source)] = t
	}
	return tallies
}

// maySumUpNits reports whether a preset's statement is that of a finished review, and has no blocker in its own text.
func maySumUpNits(p *post, statement *claim, findings []*claim) bool {
	switch kind, said := statement.Kind, statement.Reading; {
	case p.surface == onInline, p.Minimized, said.Cursory, slices.ContainsFunc(findings, (*claim).blocks):
		return false
	case kind == Nitpick && said.Verdict, kind == Object && said.Verdict && p.hasThreads:
		return true
	default:
		return p.hasThreads && slices.Contains([]Kind{Object, Nitpick, Unclear, Notice}, kind) && (statement.Text == "" || said.Summary)
	}
}

// isOnlyNits reports whether a preset's statement stands for a review that has nits, all that it announces, and nothing graver.
func (t tally) isOnlyNits(statement *Event) bool {
	return statement.maySumUpNits && t.blockers == 0 && t.nitThreads >= t.threads && statement.Reading.Announced <= t.threads
}
