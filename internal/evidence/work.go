package evidence

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file gathers what shows a bot to be at work.

// Sign shows that a preset has begun a review, or other work on the pull request. Unlike an event it
// answers no request, so it may stand anywhere and is dated as late as it may be.
type Sign struct {
	By     *Author
	Medium Medium
	// At is zero for a check that is only queued.
	At      Position
	Commits Commits
}

// signsOfWork returns each placeholder, running check and reaction that says so, a fixer's too.
func (r *reader) signsOfWork(events []*Event) []Sign {
	var signs []Sign
	for _, e := range events {
		if e.Kind != Working || e.By.Preset == nil {
			continue
		}
		sign := Sign{e.By, e.Source.Medium, e.At, e.Commits}
		if edited := e.Source.EditedAt; edited.After(e.At.At) {
			// A placeholder is rendered again for the next review.
			sign.At.At, sign.Commits = edited, r.headAt(edited)
		}
		if slices.ContainsFunc(r.pull.Checks, func(c pr.Check) bool {
			return -c.ID == e.Source.ID && e.Source.Medium == InCheck && c.StartedAt.IsZero()
		}) {
			sign.At = Position{}
		}
		signs = append(signs, sign)
	}
	// A bot also heeds comments that are no request to us.
	for _, reviewer := range r.panel.Reviewers {
		for _, c := range r.pull.Comments {
			for _, e := range r.reactionsOf(&reviewer, c.Reactions, c.URL) {
				if e.Kind == Working {
					signs = append(signs, Sign{e.By, InReaction, e.At, e.Commits})
				}
			}
		}
	}
	return signs
}
