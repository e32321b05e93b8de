package report

import (
	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
)

// Tick is where a run left one pull request.
type Tick struct {
	Number int
	// Pull is nil if it could not be read, and State if it has no loop.
	Pull  *pr.PullRequest
	State *loop.State
	// Decision is the last one, with the outcome of the tick itself where that could not go on.
	Decision loop.Decision
	// Did says what was done, and Fixes lists the tasks that were handed to a job.
	Did   []string
	Fixes []loop.Task
}

// Head is the commit that the outcome is about, if known.
func (t *Tick) Head() pr.SHA {
	if t.Pull == nil {
		return ""
	}
	return t.Pull.Head
}

// Run is one run of the program.
type Run struct {
	Outcome loop.Outcome
	Next    string
	Ticks   []Tick
	Notes   []string
	Usage   pr.Usage
	DryRun  bool
}

// Only gives the tick of a run that was about one pull request, or nil.
func (r *Run) Only() *Tick {
	if r.Outcome == loop.Swept || len(r.Ticks) != 1 {
		return nil
	}
	return &r.Ticks[0]
}
