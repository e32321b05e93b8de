package loop

import (
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Effect is the one thing that a decision wants done. Its key names it in [Facts.Results].
//
// Each kind recovers from a crash in one of three ways. A repeatable effect is
// simply made again. An observable one is saved as an [Intent] first and looked
// for afterwards. An agent's run is saved first and never repeated unasked.
type Effect interface{ Key() string }

// ID is the key that every effect embeds.
type ID string

// Key implements Effect.
func (id ID) Key() string { return string(id) }

// Trigger posts the review command as the actor. Observable.
type Trigger struct {
	ID
	Command string
	Plea    Message // What follows the command in a clarification or a rebuttal.
}

// RequestReview makes a review request as the actor. Observable.
type RequestReview struct {
	ID
	Target pr.Reviewer
}

// SendRequest asks a reviewer outside GitHub. Repeatable with an inbox, else an agent's run.
type SendRequest struct {
	ID
	Reviewer string
	Request  review.Request
}

// Tell gives news to a reviewer outside GitHub. Repeatable.
type Tell struct {
	ID
	Reviewer string
	News     review.News
}

// Post writes comments and replies, in order. Observable, by their markers.
type Post struct {
	ID
	Messages []Message
}

// Message is one comment or reply.
type Message struct {
	Marker Marker
	// Thread is the first comment of the thread to answer, or zero.
	Thread int64
	// Address is the handle of the agent that a mention sets to work. The actor posts those.
	Address string
	// Text is our own Markdown.
	Text   string
	Quotes []Quote
}

// Quote is somebody else's text under a heading of ours.
type Quote struct {
	Marker  Marker // Set in the follow-up issue.
	Heading string
	URL     string
	Text    string
}

// React acknowledges a command. Repeatable.
type React struct {
	ID
	Comment int64
	Emoji   pr.Emoji
}

// ResolveThreads resolves the threads that were fixed. Repeatable.
type ResolveThreads struct {
	ID
	Threads []pr.NodeID
}

// Rerun starts the failed jobs of a workflow run again. Observable.
type Rerun struct {
	ID
	Run int64
}

// Attempt makes a commit for a task and puts it on GitHub, on no branch. An
// agent's run for the method Run; for Dispatch it reads the job's answer. The others are repeatable.
type Attempt struct {
	ID
	Brief Brief
}

// Offer lists a task in the run's outputs. One that is lost lapses at its deadline.
type Offer struct {
	ID
	Task Task
}

// Push moves the branch from the task's head to its commit. Observable.
type Push struct {
	ID
	From, To pr.SHA
}

// DeleteRef deletes a ref if it still points at a commit. Repeatable.
type DeleteRef struct {
	ID
	Ref string
	At  pr.SHA
}

// FileNits opens the follow-up issue, or adds to it. Observable.
type FileNits struct {
	ID
	Issue   pr.Issue // With number zero if there is none yet.
	Title   string
	Message Message
}

// Share replaces the repository's shared record. Repeatable, since it is a compare-and-swap.
type Share struct {
	ID
	Record Shared
}

// SetStatus writes our commit status on the head. Repeatable.
type SetStatus struct {
	ID
	State pr.StatusState
}

// Merge merges or enqueues the approved head. Observable.
type Merge struct {
	ID
	Order pr.MergeOrder
}

// Dequeue takes back a merge that we queued. Repeatable.
type Dequeue struct{ ID }

// UpdateBranch has GitHub merge the base into the branch. Observable.
type UpdateBranch struct{ ID }
