// Package evidence turns a pull request into a record: events in one total order. It is the first of the three
// deciding steps, and the only one that knows about surfaces, edits, presets, roles and channels. It is pure.
//
// A post is text that someone wrote: a comment, a review's body or a comment in a thread. It means what its own
// author wrote, whoever edited it since.
//
// An event is one thing that a post, a reviewer's check or reaction, or the timeline says. A post by a reviewer
// gives one statement, such as [Approve], and may give findings, a hold and commands beside it. Each event dates
// from the revision since which it has stood, so that mending a typo moves nothing.
//
// An event's commit is the one that it names, else the head of its time. GitHub does not say when a commit was
// pushed, so that is a range: see [Commits].
//
// An ignored event has no effect, and carries the reason.
//
// A need is a fact that takes another request, such as a permission or a diff. A step that lacks one goes on with
// the answer that approves nothing, and lists the need in its [Lookups] so that the caller can fetch it and try again.
package evidence

import (
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// Kind says what an event is.
type Kind string

// The statements. Each response makes exactly one.
const (
	Approve        Kind = "approve"
	RequestChanges Kind = "request-changes" // A formal change request.
	Object         Kind = "object"          // It has a blocker, or says that its review has.
	Nitpick        Kind = "nitpick"
	Withdraw       Kind = "withdraw" // In a thread: its author gives their finding up.
	Unclear        Kind = "unclear"  // Words that are not understood.
	Working        Kind = "working"  // A review is under way.
	Outage         Kind = "outage"
	Refusal        Kind = "refusal" // The reviewer will not repeat a review on the usual command.
	Notice         Kind = "notice"  // It says nothing about the change.
)

// The other events.
const (
	Raise     Kind = "raise"     // One finding.
	Hold      Kind = "hold"      // A word not to merge.
	Release   Kind = "release"   // A go-ahead.
	Doubt     Kind = "doubt"     // Second thoughts that are no statement: in a formal review, or by an approval's dismissal.
	Aside     Kind = "aside"     // Words that are no statement and no small talk: beside a request or a command, added by an edit, or the author's.
	Dismissed Kind = "dismissed" // A review that was dismissed, at the time when it was given.
	Request   Kind = "request"   // Someone asked for a review.
	Order     Kind = "order"     // A /reviewloop command.
	Answer    Kind = "answer"    // What we or the author did about a finding.
	Mention   Kind = "mention"   // We gave a task to an agent on GitHub.
)

// IsStatement reports whether it is the one event that stands for a whole response.
func (k Kind) IsStatement() bool {
	return slices.Contains([]Kind{Approve, RequestChanges, Object, Nitpick, Withdraw, Unclear, Working, Outage, Refusal, Notice}, k)
}

// IsAssent reports whether it approves, gives a go-ahead or gives a finding up.
func (k Kind) IsAssent() bool { return k == Approve || k == Release || k == Withdraw }

// Event is one entry of the record. It is not changed once the record is made.
type Event struct {
	Kind    Kind
	By      *Author
	At      Position
	Commits Commits
	// AlsoOf, for a finding, holds further commits that it may be about: another head of its time,
	// and that of its post before an edit. Only a change since those too is a later one.
	AlsoOf  []pr.SHA
	Source  Source
	Ignored Ignored
	// Text is what its author wrote, without commands.
	Text string

	// Reading is what the classifier made of its words, unless it is a finding, a request or a command. Formal is set for what GitHub
	// shows as an approval or a change request, and OnlyNits for a bot's finished review that approves because it found nothing graver.
	Reading  *review.Reading
	Formal   bool
	OnlyNits bool
	// MayBeReport is set for a mentioned agent's objection that may only describe the fault which it has mended.
	MayBeReport bool
	// BesideBlocker is set for a bot's clean verdict whose review has a blocker in another post.
	BesideBlocker bool
	// AnswersPlan is set for words that are known to answer a promise or an offer.
	AnswersPlan bool
	// Doubts is set for an Aside that doubts, retracts or reports a fault.
	Doubts bool
	// Seconds is set for a statement, such as "Agreed", that sides with another's objection.
	Seconds bool

	Finding *Finding // For Raise and Hold.
	Command *Command // For Order.
	Reply   *Reply   // For Answer.
	// Asks names the reviewers of a Request.
	Asks []string

	// maySumUpNits is set for a preset's statement that approves if its review turns out to have only nits. It is dated as an approval is.
	maySumUpNits bool
	// respelt is set for an assent that may have been there before its date, in words that were not understood.
	respelt bool
	// madePlainAt is the time of that edit, where the assent is dated before it.
	madePlainAt time.Time
}

// Position is a place in the conversation. Its JSON is stored.
type Position struct {
	At time.Time `json:"at"`
	// Comment is the ID of a top-level comment. Within one second only those have an order.
	Comment int64 `json:"comment,omitempty"`
}

// After reports whether p is certainly later than other.
func (p Position) After(other Position) bool {
	if !p.At.Equal(other.At) {
		return p.At.After(other.At)
	}
	return other.Comment != 0 && p.Comment > other.Comment
}

// Commits says which commit an event belongs to. Both ends are the same where that is sure, and empty where it is unknown.
type Commits struct {
	Oldest, Newest pr.SHA
	// Named is set if the event itself says so.
	Named bool
}

// Are reports whether the event certainly belongs to this commit.
func (c Commits) Are(commit pr.SHA) bool { return c.Oldest == commit && c.Newest == commit }

// MayBe reports whether the event may belong to this commit.
func (c Commits) MayBe(commit pr.SHA) bool { return c.Oldest == commit || c.Newest == commit }

// Medium is the sort of thing that an event was read from.
type Medium string

// The media.
const (
	InPost     Medium = "post"
	InCheck    Medium = "check"
	InReaction Medium = "reaction"
	InTimeline Medium = "timeline"
	InChannel  Medium = "channel" // The answer of a reviewer outside GitHub.
	InMemory   Medium = "memory"  // A [Remembered] blocker.
)

// Source says where an event stands.
type Source struct {
	Medium  Medium
	Surface review.Surface
	ID      int64
	URL     string
	// PostedAt is when the post was first made, or the check began. It is zero for anything else.
	PostedAt time.Time
	// EditedAt is when the post was last edited, if it was.
	EditedAt time.Time
	// Review is the review that the post is, or that opened its thread.
	Review int64
	// SubmittedIn is Review or, for a reply, the review that carried it.
	SubmittedIn int64
	Thread      *pr.Thread
	// IsReply is set for any comment of a thread but the first.
	IsReply bool
	// Tampered is set if the post shows someone else's edit.
	Tampered bool
	// Queued is set for a check that has yet to start.
	Queued bool
}

// RevisionKey names it, as it now reads, in the stored state.
func (e *Event) RevisionKey() string {
	return words.Digest(8, strconv.FormatInt(e.Source.ID, 10), string(e.Kind), strconv.FormatInt(e.At.At.Unix(), 10))
}

// CameBy reports whether it stood, as it now reads, by a deadline.
func (e *Event) CameBy(deadline time.Time) bool {
	return !pr.Later(e.At.At, e.madePlainAt).After(deadline)
}

// IsBareNits reports whether it is an approval made of nits without a summary, which does not say how much was read.
func (e *Event) IsBareNits() bool { return e.OnlyNits && e.Text == "" }

// MayAnswer reports whether it comes of a review that began after a request.
func (e *Event) MayAnswer(request *Event) bool {
	return e.After(request) && (e.Source.Medium != InCheck || !e.Source.PostedAt.Before(request.At.At))
}

// MayShareCommit reports whether it may belong to the same commit as another event.
func (e *Event) MayShareCommit(other *Event) bool {
	return e.Commits == Commits{} || e.Commits.MayBe(other.Commits.Newest) || e.Commits.MayBe(other.Commits.Oldest)
}

// SharesPost reports whether both events come from one post or one review.
func (e *Event) SharesPost(other *Event) bool {
	a, b := e.Source, other.Source
	return (a.Review != 0 && a.Review == b.Review) || (a.ID != 0 && a.ID == b.ID && a.Surface == b.Surface)
}

// isFor reports whether it is a request that an account may answer. One that is no named reviewer may answer any.
func (e *Event) isFor(who *Author) bool {
	return e.Kind == Request && (len(who.Reviewers) == 0 || slices.ContainsFunc(e.Asks, func(name string) bool { return slices.Contains(who.Reviewers, name) }))
}

// CameWith is SharesPost, also for a reply that was submitted with a review.
func (e *Event) CameWith(other *Event) bool {
	return e.SharesPost(other) || (e.Source.SubmittedIn != 0 && e.Source.SubmittedIn == other.Source.SubmittedIn)
}

// After reports whether e is certainly later than other.
func (e *Event) After(other *Event) bool {
	if thread := e.Source.Thread; thread != nil && thread == other.Source.Thread && e.At.At.Equal(other.At.At) {
		return e.Source.ID > other.Source.ID
	}
	return e.At.After(other.At)
}

// Ignored is why an event has no effect.
type Ignored string

// The reasons to ignore an event.
const (
	NoAccess      Ignored = "no-access"
	UnnamedApp    Ignored = "unnamed-app"
	AuthorsWords  Ignored = "authors-words"
	FixersWords   Ignored = "fixers-words"
	MereRemark    Ignored = "remark" // A top-level request by someone who is not a reviewer, or from before any review was asked for.
	HiddenComment Ignored = "hidden"
)

// Finding is what a Raise or a Hold asks for.
type Finding struct {
	review.Finding
	// IDs has the id that we show, and then any others that it has had.
	IDs []string
	// Vague is set if its words ask for nothing definite, and Persists if, outside a thread, they say that some fault is still there.
	Vague, Persists bool
	// ExplainsPause is set for a hold on the line of a pause command. Its author's resume command is a go-ahead.
	ExplainsPause bool
	// Fingerprint, if set, stands in for the fingerprint of its words. Private is set if it must not be shown on the pull request.
	Fingerprint string
	Private     bool

	// CalledBlocker is set if it blocks by its author's own marks, whatever block-on makes of it.
	CalledBlocker bool
	// sumsUp is set for one of [review.Reading.Objections], and ofWhole if that is a word not to merge, or says that a fault is still there.
	sumsUp, ofWhole bool
	// beforeMerge is set if a person wants it dealt with before the merge, so that it is no mere remark.
	beforeMerge bool
}

// Reply is what we, or the pull request's author, did about a finding.
type Reply struct {
	Action review.Action
	// Finding is its id. Without one it answers what came before in its thread, or the findings of the post at Post.
	Finding string
	Post    string
	// Fix is our commit, for a finding that we fixed.
	Fix  pr.SHA
	Ours bool
	// SaysFixed is set for the author's word that it is fixed. That has no Action, since only the code can show it.
	SaysFixed bool
}
