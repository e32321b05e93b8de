package evidence

import (
	"fmt"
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

// worked holds the answers that a tick has worked out from the diffs, since it decides several times.
type worked struct {
	comparisons map[string]change.Comparison
	proofs      map[string]bool
}

// answerOnce is answer for a question that rebuilds files. It keeps in known what it could work out with no fact missing.
func answerOnce[T any](q *Inquiry, known map[string]T, question []string, compute func(change.Reader) T) T {
	key := fmt.Sprintf("%q", append([]string{string(q.pull.BaseTip), string(q.pull.Head)}, question...))
	return answer(q, question, func(f *fetcher) T {
		value, found := known[key]
		if !found {
			value = compute(f.changes())
		}
		if len(f.lacks) == 0 {
			known[key] = value
		}
		return value
	})
}

// Compare is [change.Reader.Compare].
func (q *Inquiry) Compare(place change.Place, from, to pr.SHA) change.Comparison {
	if from == to && from != "" {
		return change.Same
	} else if !q.pull.LastEvent(pr.BaseChanged).IsZero() && q.onlyMergesBetween(from, to) {
		// What came from the former base may now look like the pull request's own.
		return change.Unknown
	}
	question := q.question("compare "+place.String(), from, to)
	return answerOnce(q, q.sources.Facts.comparisons, question, func(r change.Reader) change.Comparison { return r.Compare(place, from, to) })
}

// Keeps is [change.Reader.Keeps].
func (q *Inquiry) Keeps(place change.Place, from, to pr.SHA) bool {
	if same := q.Compare(place, from, to) == change.Same; !same || from == to {
		return same
	}
	return answerOnce(q, q.sources.Facts.proofs, q.question("keeps "+place.String(), from, to), func(r change.Reader) bool { return r.Keeps(place, from, to) })
}

// SameChange is [change.Reader.SameChange].
func (q *Inquiry) SameChange(a, b pr.SHA) bool {
	return answer(q, q.question("same change", a, b), func(f *fetcher) bool { return f.changes().SameChange(a, b) })
}

// FixStands is [change.Reader.FixStands].
func (q *Inquiry) FixStands(place change.Place, raised, fix pr.SHA) bool {
	question := q.question("fix stands "+place.String(), raised, fix, q.pull.Head)
	return fix == q.pull.Head || answerOnce(q, q.sources.Facts.proofs, question, func(r change.Reader) bool { return r.FixStands(place, raised, fix) })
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
