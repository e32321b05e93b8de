package evidence

import (
	"slices"
	"time"

	"reviewloop/internal/policy"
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
		if e.Source.Queued {
			sign.At = Position{}
		}
		signs = append(signs, sign)
	}
	for _, reviewer := range r.panel.Reviewers {
		signs = slices.Concat(signs, r.signsOnComments(&reviewer), r.signsInRuns(&reviewer))
	}
	return signs
}

// signsOnComments looks at every comment, since a bot also heeds those that are no request to us.
func (r *reader) signsOnComments(reviewer *policy.Reviewer) []Sign {
	var signs []Sign
	for _, c := range r.pull.Comments {
		for _, e := range r.reactionsOf(reviewer, c.Reactions, c.URL) {
			if e.Kind == Working {
				signs = append(signs, Sign{e.By, InReaction, e.At, e.Commits})
			}
		}
	}
	return signs
}

// signsInRuns is for a reviewer that runs as a workflow, whatever its jobs are called.
func (r *reader) signsInRuns(reviewer *policy.Reviewer) []Sign {
	var signs []Sign
	for _, run := range r.pull.Runs {
		if run.State != pr.Running || reviewer.Preset == nil || len(reviewer.Logins) == 0 || !reviewer.Preset.OwnsCheck(run.Workflow) {
			continue
		}
		// A run that is started again keeps its date, but its jobs do not.
		var began time.Time
		for _, job := range r.pull.Checks {
			if job.Run == run.ID && job.State == pr.Running {
				began = pr.Later(began, job.StartedAt)
			}
		}
		signs = append(signs, Sign{r.author(pr.ParseAccount(reviewer.Logins[0])), InCheck, Position{At: began}, Commits{r.pull.Head, r.pull.Head, true}})
	}
	return signs
}
