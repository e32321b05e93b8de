package state

import (
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
)

// Head is what lapses when the head or the base changes.
type Head struct {
	Epoch  int       `json:"epoch"` // Counts those changes.
	SHA    pr.SHA    `json:"sha"`
	Base   string    `json:"base"`
	SeenAt time.Time `json:"seen_at"`
	// NotBefore is a time before which nothing was said about this head.
	NotBefore time.Time `json:"since"`
	// VoidUntil is the time up to which even a verdict that names this head is void.
	VoidUntil time.Time `json:"floor,omitzero"`
	// Previous is the head that a tick saw before this one.
	Previous pr.SHA `json:"previous,omitempty"`
	// LastCommandAt is when the last command was given that must not count on a later head.
	LastCommandAt time.Time `json:"commanded,omitzero"`

	// Queued holds when a tick first saw each reviewer's check that has yet to start. GitHub does not date that.
	Queued map[string]time.Time `json:"queued,omitempty"`
	// Running holds when each reviewer's check began that the last tick saw running, and LeftRunning the same for earlier heads.
	Running     map[string]time.Time `json:"running,omitempty"`
	LeftRunning map[string]time.Time `json:"left_running,omitempty"`

	// CISince is when CI's clock started. It is zero while CI is green.
	CISince  time.Time `json:"unsettled,omitzero"`
	Red      bool      `json:"red,omitempty"`
	Conflict bool      `json:"conflict,omitempty"`
	Reruns   []string  `json:"reruns,omitempty"`
	// Unreadable holds the failed checks that have nothing for a fixer to read.
	Unreadable []string `json:"unreadable,omitempty"`

	Reviews map[string]*HeadReview `json:"turns,omitempty"`
	// Wait is the wait under way that has no clock of its own.
	Wait Clock `json:"wait,omitzero"`
	// PersonWait is the last such wait for a person, and Waiter whose turn it has been. Both run on while CI or GitHub has the turn.
	PersonWait Clock `json:"person_wait,omitzero"`
	Waiter     Clock `json:"waiter,omitzero"`
	// Interruption is a short wait for GitHub, during which Wait runs on.
	Interruption Clock    `json:"interruption,omitzero"`
	Notices      []Notice `json:"notices,omitempty"`

	// Answered is what became of the findings of a reviewer outside GitHub.
	Answered map[string]evidence.Handling `json:"answered,omitempty"`
	// Leftover has the ids of the findings that our last push did not deal with.
	Leftover map[string]int64 `json:"leftover,omitempty"`
	// Declined holds the findings whose suggestion does not apply, and Unmerged the base that git cannot merge.
	Declined []string `json:"declined,omitempty"`
	Unmerged pr.SHA   `json:"unmerged,omitempty"`
	Misses   []Miss   `json:"misses,omitempty"`
	// Unsignable is set once a fix could not be made as a signed commit, and CannotResolve once resolving was refused.
	Unsignable    bool `json:"unsignable,omitempty"`
	CannotResolve bool `json:"cannot_resolve,omitempty"`
	// Stop ends fixing on this head.
	Stop *Stop `json:"stop,omitempty"`

	// These are copies for the receipt, which outlives the verdict. They approve nothing.
	Approvals []Approver        `json:"approvals,omitempty"`
	Waived    map[string]string `json:"waived,omitempty"`
	Forced    *Link             `json:"forced,omitempty"`

	Landing Landing `json:"landing,omitzero"`
}

// StopClocks makes every wait begin afresh.
func (h *Head) StopClocks() {
	h.CISince, h.Wait, h.PersonWait, h.Waiter, h.Interruption = time.Time{}, Clock{}, Clock{}, Clock{}, Clock{}
}

// Notice is a call for a person, at a stop that can come again for other causes.
type Notice struct {
	// Stop is the key of that stop's first notice, and Key this one's.
	Stop    string    `json:"stop"`
	Key     string    `json:"key"`
	Outcome Outcome   `json:"outcome"`
	At      time.Time `json:"at"`
	// Causes are digests of what it names.
	Causes []string `json:"causes"`
}

// Clock says since when something has lasted.
type Clock struct {
	Of    string    `json:"of"`
	Since time.Time `json:"since"`
}

// Reviewer is what we keep of one reviewer across heads.
type Reviewer struct {
	Requests int `json:"requests,omitempty"` // Since the last retry.
	// Trigger is the newest trigger that we have tied to a head.
	Trigger int64   `json:"trigger,omitempty"`
	Asking  *Asking `json:"asking,omitempty"`
	// HeldUntil is when its quota returns. Probing is set while we are the first to try it.
	HeldUntil time.Time `json:"held_until,omitzero"`
	Probing   bool      `json:"probing,omitempty"`

	// The rest is for a reviewer outside GitHub.
	Memo    string           `json:"memo,omitempty"`
	Key     string           `json:"key,omitempty"` // Of the latest request, on any head.
	Answer  *review.Answer   `json:"answer,omitempty"`
	Answers int              `json:"answers,omitempty"`
	Spent   int              `json:"spent,omitempty"` // Answers before the last retry.
	Handled []review.Handled `json:"handled,omitempty"`
	Touched []string         `json:"touched,omitempty"`
}

// Purpose is why a reviewer is asked.
type Purpose string

// The purposes.
const (
	FirstReview  Purpose = "first"
	AfterSettled Purpose = "settled" // Its findings were dealt with, and nothing was pushed.
	Rebut        Purpose = "rebut"
	Clarify      Purpose = "clarify"
	AfterSilence Purpose = "silence"
	AfterOutage  Purpose = "outage"
	AfterRefusal Purpose = "refusal"
)

// HeadReview is what we keep of one reviewer on one head.
type HeadReview struct {
	Request *Request          `json:"request,omitempty"`
	First   evidence.Position `json:"first,omitzero"`
	Passes  int               `json:"passes,omitempty"`
	// Asked counts the passes by their purpose.
	Asked map[Purpose]int `json:"asked,omitempty"`
	// ApprovedLate is the time of the last approval that came after the deadline.
	ApprovedLate time.Time `json:"approved_late,omitzero"`
	// Again is set by a retry, until the next request.
	Again bool  `json:"again,omitempty"`
	Stop  *Stop `json:"stop,omitempty"`
}

// Request is a review that is known to have been asked for.
type Request struct {
	evidence.Position
	Key      string    `json:"key,omitempty"`
	URL      string    `json:"url,omitempty"`
	Deadline time.Time `json:"deadline"`
	// ConfirmedAt is when we first saw it.
	ConfirmedAt time.Time `json:"confirmed_at"`
	// Unasked is set when we found the reviewer at work and sent nothing.
	Unasked  bool `json:"unasked,omitempty"`
	Answered bool `json:"answered,omitempty"`
}

// Asking is a request that may have been sent and is not yet confirmed.
type Asking struct {
	Key     string    `json:"key"`
	Epoch   int       `json:"epoch"`
	Purpose Purpose   `json:"reason"`
	At      time.Time `json:"at"`
	After   int64     `json:"after,omitempty"` // The newest comment at the time.
}

// Ack is our response to a command: a reaction, and perhaps words.
type Ack struct {
	// Comment is zero for a command that stands where we do not react.
	Comment int64         `json:"comment"`
	Key     string        `json:"key"`
	Emoji   pr.Emoji      `json:"emoji,omitempty"`
	Reason  reason.Reason `json:"reason,omitzero"`
	// Sentence is what the first release stored in place of a reason.
	Sentence string `json:"text,omitempty"`
	// Status is set if the words are to be the loop's next action.
	Status bool `json:"status,omitempty"`
}

// Landing is how far the merge of this head has come.
type Landing struct {
	Orders    int              `json:"orders,omitempty"`
	At        time.Time        `json:"at,omitzero"` // Of the order that is under way.
	Ticket    string           `json:"ticket,omitempty"`
	Ejections int              `json:"ejections,omitempty"`
	Event     pr.NodeID        `json:"event,omitempty"` // The last removal from the queue that was counted.
	Barred    []pr.MergeMethod `json:"barred,omitempty"`
	Postponed *Postponement    `json:"postponed,omitempty"`
	Stop      *Stop            `json:"stop,omitempty"`
	Cleaned   bool             `json:"cleaned,omitempty"`
}

// Postponement is a run of refusals of the merge, for reasons that pass by themselves.
type Postponement struct {
	Since  time.Time `json:"since"`
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}
