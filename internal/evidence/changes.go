package evidence

import (
	"time"

	"reviewloop/internal/change"
	"reviewloop/internal/pr"
)

// This file asks what the pull request did to its code. Each answer is kept, so that an idle tick needs no diff.

// PlaceOf returns what a Raise is about.
func PlaceOf(e *Event) change.Place {
	t := e.Source.Thread
	if t == nil {
		return change.Place{Path: e.Finding.Path}
	}
	first := t.FirstLine
	if first == 0 {
		first = t.LastLine
	}
	return change.Place{Path: t.Path, Anchor: t.Commit, First: first, Last: t.LastLine, OldSide: t.OnOldSide}
}

// question names a question about the pull request's own diff, which depends on its base.
func (q *Inquiry) question(what string, commits ...pr.SHA) []string {
	question := []string{what, q.pull.Base}
	for _, commit := range commits {
		question = append(question, string(commit))
	}
	return question
}

func (f *fetcher) changes() change.Reader { return change.Reader{Pull: f.pull, Source: f} }

// Compare is [change.Reader.Compare].
func (q *Inquiry) Compare(place change.Place, from, to pr.SHA) change.Comparison {
	if from == to && from != "" {
		return change.Same
	} else if !q.pull.LastEvent(pr.BaseChanged).IsZero() && q.onlyMergesBetween(from, to) {
		// What came from the former base may now look like the pull request's own.
		return change.Unknown
	}
	return answer(q, q.question("compare "+place.String(), from, to), func(f *fetcher) change.Comparison { return f.changes().Compare(place, from, to) })
}

// Keeps is [change.Reader.Keeps].
func (q *Inquiry) Keeps(place change.Place, from, to pr.SHA) bool {
	if same := q.Compare(place, from, to) == change.Same; !same || from == to {
		return same
	}
	return answer(q, q.question("keeps "+place.String(), from, to), func(f *fetcher) bool { return f.changes().Keeps(place, from, to) })
}

// SameChange is [change.Reader.SameChange].
func (q *Inquiry) SameChange(a, b pr.SHA) bool {
	return answer(q, q.question("same change", a, b), func(f *fetcher) bool { return f.changes().SameChange(a, b) })
}

// FixStands is [change.Reader.FixStands].
func (q *Inquiry) FixStands(place change.Place, raised, fix pr.SHA) bool {
	question := q.question("fix stands "+place.String(), raised, fix, q.pull.Head)
	return fix == q.pull.Head || answer(q, question, func(f *fetcher) bool { return f.changes().FixStands(place, raised, fix) })
}

// Parent is [change.Reader.Parent].
func (q *Inquiry) Parent(commit pr.SHA) pr.SHA {
	return answer(q, q.question("parent", commit), func(f *fetcher) pr.SHA { return f.changes().Parent(commit) })
}

// CommittedAt returns the date of a commit that the pull request has or had, or the zero time.
func (q *Inquiry) CommittedAt(commit pr.SHA) time.Time {
	return answer(q, q.question("committed at", commit), func(f *fetcher) time.Time { return f.changes().Commit(commit).CommittedAt })
}

// Footprint is [change.Reader.Footprint].
func (q *Inquiry) Footprint(from, to pr.SHA) change.Footprint {
	return answer(q, q.question("footprint", from, to), func(f *fetcher) change.Footprint { return f.changes().Footprint(from, to) })
}
