package loop

import (
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Decision is what is true of a pull request now, and the next thing to do about it.
type Decision struct {
	// Needs, if any, are the facts to fetch before deciding again. Nothing else is then set.
	Needs []Need

	// State is what to remember, or nil if nothing may be stored. With an
	// Effect, it must be saved before that is made.
	State  *State
	Effect Effect

	Outcome Outcome
	// Next is one sentence of Markdown: what happens now, or what a person can do.
	Next string
	// NeedsPerson is set when nothing will move until someone acts.
	NeedsPerson bool
	// Until is the deadline of the present wait, and WakeAt when to look again. Both may be zero.
	Until  time.Time
	WakeAt time.Time
	// Status is what this pull request wants our commit status to be, or empty.
	Status pr.StatusState
	// AskMergeability is set when only GitHub's test merge is missing.
	AskMergeability bool

	// Steps lists the rules that were tried. The last one decided.
	Steps []Step
	Evidence
}

// Step is one rule, and the fact that settled it.
type Step struct {
	Rule string `json:"rule"`
	Fact string `json:"fact"`
}

// Evidence is what the decision rests on, for people to read. It is empty for a pull request without a loop.
type Evidence struct {
	CI        CI
	Reviewers []Standing
	Findings  []Finding
	// Responses are the ones since this head was first asked about. Counts covers those inside a window.
	Responses []Response
	Counts    Counts
	Notes     []string
	// Pass is the most requests that one reviewer has had on this head.
	Pass  int
	Round int
	// Brief is the task that is with a fixer.
	Brief *Brief
}

// Standing is where one reviewer stands on this head.
type Standing struct {
	Name   string
	Stance Stance
	Passes int
	// Evidence is the response that its stance rests on.
	Evidence Link
	// Both are nil until it has been asked.
	Envelope       *Envelope
	Classification *Classification
}

// Response is something that was said on the pull request, and what we made of it.
type Response struct {
	By      pr.Account
	At      time.Time
	URL     string
	Surface review.Surface
	Formal  pr.ReviewState
	Label   review.Label
	// Ignored says why it has no effect. It then has no label, and neither has one without words.
	Ignored string
}
