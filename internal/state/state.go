// Package state is the stored format: what the loop must remember of a pull request because GitHub cannot tell it again.
// A field may be added, but its JSON name is never changed or given another meaning. It is pure.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/verdict"
)

// Version is the format that this release writes.
const Version = 1

// State is one pull request's loop.
type State struct {
	Version int `json:"version"`
	Number  int `json:"number"`
	// Sequence counts saves, so that the newest of several copies can be told.
	Sequence int `json:"sequence"`
	// Lease is the commit of the lease under which it was saved, if there was one.
	Lease pr.SHA `json:"lease,omitempty"`
	// Owner is the file of the workflow whose loop this is, and Inputs are the settings that it last ran with.
	Owner  string            `json:"owner,omitempty"`
	Inputs map[string]string `json:"inputs,omitempty"`

	Head      Head                 `json:"head"`
	Reviewers map[string]*Reviewer `json:"seats,omitempty"`

	// Broken says why the state cannot be trusted. Only a later retry clears it.
	Broken *Damage `json:"broken,omitempty"`
	// PausedBy is who paused the loop.
	PausedBy string `json:"paused_by,omitempty"`
	// SpentAt holds the count at which each budget was first spent.
	SpentAt map[string]int `json:"spent_at,omitempty"`
	// FirstLimit is a digest of the first limit that the pull request was seen to be past.
	FirstLimit string `json:"first_limit,omitempty"`
	// Retries counts the retry commands, and LastRetry says who gave the last, and when.
	Retries   int    `json:"retries,omitempty"`
	LastRetry string `json:"direction,omitempty"`
	// Obeyed holds the keys of the commands that took effect, and PendingAcks what we have yet to say about them.
	Obeyed      []string `json:"obeyed,omitempty"`
	PendingAcks []Ack    `json:"owed,omitempty"`

	Rounds int   `json:"rounds,omitempty"`
	Tasks  int   `json:"tasks,omitempty"` // Never reset, so that no two tasks share a key.
	Task   *Task `json:"task,omitempty"`
	// SpentRefs kept a fix until it was pushed or given up, and are yet to be deleted.
	SpentRefs []Work `json:"spent_refs,omitempty"`
	// CIAttempts counts the fixes of each failed check since it last passed or someone else pushed.
	CIAttempts map[string]int `json:"ci_attempts,omitempty"`
	// BaseMerged is set if the base was merged for the same failure.
	BaseMerged bool             `json:"brought_in,omitempty"`
	Trees      []Tree           `json:"trees,omitempty"`
	Histories  []FindingHistory `json:"prints,omitempty"`
	// Fixed holds the ids of the findings that we have fixed, so that no fix is made twice.
	Fixed []string `json:"fixed,omitempty"`
	// Dismissals close nothing. They keep the fingerprint of a finding that a channel's later answer replaces.
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	FollowUp   *Link       `json:"follow_up,omitempty"`
	Seen       Seen        `json:"seen,omitzero"`

	Intents []Intent `json:"intents,omitempty"`
	// Delivered holds the keys of posts and news that were delivered, so that deleting one does not repeat it.
	Delivered []string `json:"said,omitempty"`
	// RearmedFor is when the workflow that we last dispatched wakes us.
	RearmedFor time.Time `json:"rearmed_for,omitzero"`

	Cache   evidence.Cache    `json:"known,omitzero"`
	Log     []Change          `json:"log,omitempty"`
	Receipt []Entry           `json:"receipt,omitempty"`
	Tallies map[string]*Tally `json:"tallies,omitempty"`
}

// Seen is what ticks saw and GitHub forgets. Its fields are those of the verdict's memory, and of the evidence's sources.
type Seen struct {
	Resolved         []string              `json:"resolved,omitempty"`
	Unresolved       []string              `json:"unresolved,omitempty"`
	AskedOn          map[string]pr.SHA     `json:"asked_on,omitempty"`
	DismissedReplies map[string]int64      `json:"dismissed_replies,omitempty"`
	Open             []string              `json:"open,omitempty"`
	Late             []string              `json:"late,omitempty"`
	Findings         []string              `json:"findings,omitempty"` // No longer added to: FindingPosts outlives an edit.
	FindingPosts     []int64               `json:"finding_posts,omitempty"`
	PlanAnswers      []string              `json:"plan_answers,omitempty"`
	BesideObjections []string              `json:"beside_objections,omitempty"`
	Admitted         []int64               `json:"admitted,omitempty"`
	Blockers         []evidence.Remembered `json:"blockers,omitempty"`
	Untouched        map[string]pr.SHA     `json:"untouched,omitempty"`
	FormerActors     []pr.Account          `json:"former_actors,omitempty"`
	Agent            evidence.Agent        `json:"agent,omitzero"`
	Breach           *verdict.Breach       `json:"breach,omitempty"`
	InlineCounts     map[int64]int         `json:"threads,omitempty"`
}

// Outcome is the stable name of where a tick left a pull request.
type Outcome string

// Done reports whether the review is over and has succeeded.
func (o Outcome) Done() bool {
	return o == "APPROVED" || o == "QUIET" || o == "MERGING" || o == "MERGED"
}

// Intent records that a write was about to be made, so that its absence is not mistaken for failure too soon.
type Intent struct {
	Key   string    `json:"key"`
	At    time.Time `json:"at"`
	Tries int       `json:"tries"`
	Left  int       `json:"left,omitempty"` // The writes of a batch that were still missing.
}

// Damage is why and since when state cannot be trusted.
type Damage struct {
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Stop is a call for a person that no later observation would show again.
type Stop struct {
	Outcome Outcome       `json:"outcome"`
	Reason  reason.Reason `json:"reason,omitzero"`
	// Sentence is what the first release stored in place of a reason.
	Sentence string `json:"next,omitempty"`
	// Lineage is that of the finding which it is about, if any. It ends when that is settled.
	Lineage string `json:"lineage,omitempty"`
}

// Why returns its reason, whichever way that was stored.
func (s *Stop) Why() reason.Reason {
	if s.Reason.Code == "" {
		return reason.Verbatim.Saying(s.Sentence)
	}
	return s.Reason
}

// Outcome returns where the last tick left the loop.
func (s *State) Outcome() Outcome {
	if len(s.Log) == 0 {
		return ""
	}
	return s.Log[len(s.Log)-1].Outcome
}

// Encode returns the stored form. Equal states give equal bytes.
func (s *State) Encode() []byte {
	data, err := json.Marshal(s)
	if err != nil {
		panic(fmt.Sprintf("state holds only plain data: %v", err))
	}
	return data
}

// ErrNewer says that state was written by a later release, and must be left as it is.
var ErrNewer = errors.New("it was written by a newer release of reviewloop")

// Decode reads what Encode wrote for this pull request.
func Decode(data []byte, number int) (*State, error) {
	s := new(State)
	// A field of another type does not keep the version from being read.
	switch err := json.Unmarshal(data, s); {
	case s.Version > Version:
		return nil, ErrNewer
	case err != nil || !s.whole():
		return nil, errors.New("it is damaged")
	case s.Number != number:
		return nil, errors.New("it belongs to another pull request")
	}
	return s, nil
}

func (s *State) whole() bool {
	for _, asked := range s.Head.Reviews {
		if asked == nil || (asked.Request != nil && !asked.Request.Deadline.After(asked.Request.At)) {
			return false
		}
	}
	return s.Version == Version && noneNil(s.Reviewers) && noneNil(s.Tallies)
}

func noneNil[T any](m map[string]*T) bool {
	for _, value := range m {
		if value == nil {
			return false
		}
	}
	return true
}

// Clone returns a copy that shares nothing with s.
func (s *State) Clone() *State {
	twin := new(State)
	if err := json.Unmarshal(s.Encode(), twin); err != nil {
		panic(fmt.Sprintf("state reads its own form: %v", err))
	}
	return twin
}
