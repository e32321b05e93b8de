package pr

import (
	"strings"
	"time"
)

// Post is text that someone wrote on a pull request.
type Post struct {
	ID        int64 // The REST id. It grows with time within one kind of post.
	Node      NodeID
	URL       string
	Author    Account
	Body      string
	At        time.Time // When it became visible: for a review and its inline comments, the submission.
	EditedAt  time.Time // Zero if never edited.
	Editor    Account   // Who edited it last.
	Minimized bool
}

// Revision is one version of a post's text.
type Revision struct {
	At     time.Time
	Editor Account
	Body   string
	// Lost is set when GitHub no longer gives this text. It also stands for any revisions that were not read.
	Lost bool
}

// Tampered reports whether the text was last written by someone other than its author.
func (p Post) Tampered() bool { return !p.EditedAt.IsZero() && !p.Editor.Is(p.Author) }

// WrittenAt is when the text became what it is now.
func (p Post) WrittenAt() time.Time {
	if p.EditedAt.After(p.At) {
		return p.EditedAt
	}
	return p.At
}

// Comment is a top-level comment.
type Comment struct {
	Post
	Reactions []Reaction // The newest few.
}

// Emoji is the GraphQL name of a reaction.
type Emoji string

// The reactions that have a meaning here.
const (
	ThumbsUp Emoji = "THUMBS_UP"
	Eyes     Emoji = "EYES"
	Confused Emoji = "CONFUSED"
)

// Reaction is one account's emoji on a comment or on the pull request.
type Reaction struct {
	Emoji Emoji
	By    Account
	At    time.Time
}

// ReviewState is the formal verdict of a review.
type ReviewState string

// The states of a submitted review.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Commented        ReviewState = "COMMENTED"
	Dismissed        ReviewState = "DISMISSED"
)

// Review is a submitted review.
type Review struct {
	Post
	State ReviewState
	// Commit can move to a newer head after a force-push, so it proves nothing without the time.
	Commit SHA
}

// Thread is a conversation on a line or a file.
type Thread struct {
	ID        NodeID
	Path      string
	Line      int  // On the current head. Zero for a whole file or an outdated thread.
	StartLine int  // Zero unless it spans several lines.
	OnOldSide bool // Either end is on the left of the diff.
	Commit    SHA  // The commit on which it was opened.
	// FirstLine and LastLine are the lines that it was opened on, in Commit. Zero for a whole file.
	FirstLine, LastLine int
	Resolved            bool
	ResolvedBy          Account // An app is an App here too, although GitHub types it as a user.
	Outdated            bool
	Comments            []Inline
}

// Inline is a comment in a thread.
type Inline struct {
	Post
	Review int64 // The ID of the review that carried it.
}

// InlineCounts returns how many comments in threads each review has.
func (p *PullRequest) InlineCounts() map[int64]int {
	counts := map[int64]int{}
	for _, t := range p.Threads {
		for _, c := range t.Comments {
			counts[c.Review]++
		}
	}
	return counts
}

// Reviewer is whom a review request names: an account or a team.
type Reviewer struct {
	Account Account
	Team    string // "org/slug".
}

// Is reports whether both name the same account or team.
func (r Reviewer) Is(other Reviewer) bool {
	return r.Account.Is(other.Account) || (r.Team != "" && strings.EqualFold(r.Team, other.Team))
}

// EventKind names an entry of the timeline.
type EventKind string

// The events that the loop reads.
const (
	ForcePushed     EventKind = "force-pushed"
	BaseChanged     EventKind = "base-changed"
	ReviewRequested EventKind = "review-requested"
	Dequeued        EventKind = "dequeued"
	Reopened        EventKind = "reopened"
	ReadyForReview  EventKind = "ready-for-review"
	ReviewDismissed EventKind = "review-dismissed"
)

// Event is an entry of the timeline.
type Event struct {
	Kind          EventKind
	ID            NodeID
	At            time.Time
	By            Account
	Reviewer      Reviewer // For ReviewRequested and ReviewDismissed.
	Review        NodeID   // For ReviewDismissed, with what it Was.
	Was           ReviewState
	Reason        string // For Dequeued.
	Before, After SHA    // For ForcePushed. Empty if GitHub no longer has the commit.
}

// Reply is an answer that is to be posted in a thread.
type Reply struct {
	Thread NodeID
	Body   string
}
