// Package pr describes a pull request as plain data.
//
// Every time is GitHub's, in UTC and whole seconds. Every list is complete and
// oldest first unless its comment says otherwise: a reader that cannot get all
// of a list returns a [Failure] instead. A zero value means unknown.
package pr

import (
	"strings"
	"time"
)

// SHA is a full git object name in lower-case hex.
type SHA string

// Short is the form that people read.
func (s SHA) Short() string { return string(s[:min(len(s), 7)]) }

// Full reports whether s is a whole object name, in SHA-1 or SHA-256.
func (s SHA) Full() bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(string(s), "0123456789abcdef") == ""
}

// NamedBy reports whether text is this name or an abbreviation of at least seven digits.
func (s SHA) NamedBy(text string) bool {
	return len(text) >= 7 && strings.HasPrefix(string(s), strings.ToLower(text))
}

// NodeID is an object's id in the GraphQL API.
type NodeID string

// Account is a user or an app. The zero Account is a deleted one and equals nobody.
type Account struct {
	Login string `json:"login"` // Without the "[bot]" suffix.
	App   bool   `json:"app,omitempty"`
}

// Editors says who last added each of a pull request's labels, and who last changed its title, if anyone did.
type Editors struct {
	OfLabel map[string]Account
	OfTitle Account
}

// Actions is the account behind every workflow's default token.
var Actions = Account{Login: "github-actions", App: true}

// ParseAccount reads the REST spelling, in which "name[bot]" is an app.
func ParseAccount(login string) Account {
	const suffix = "[bot]"
	if n := len(login) - len(suffix); n > 0 && strings.EqualFold(login[n:], suffix) {
		return Account{Login: login[:n], App: true}
	}
	return Account{Login: login}
}

// Is reports whether both are the same account. A user is never the app of the same name.
func (a Account) Is(b Account) bool {
	return a.Login != "" && a.App == b.App && strings.EqualFold(a.Login, b.Login)
}

// Matches reports whether a is meant by a login that a person configured:
// "name[bot]" is the app only, and a bare name is the app or the user.
func (a Account) Matches(login string) bool {
	named := ParseAccount(login)
	return a.Login != "" && strings.EqualFold(a.Login, named.Login) && (a.App || !named.App)
}

// String returns the REST spelling.
func (a Account) String() string {
	switch {
	case a.Login == "":
		return "ghost"
	case a.App:
		return a.Login + "[bot]"
	}
	return a.Login
}

// State says whether a pull request is open.
type State string

// The states of a pull request.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// Repository is the repository that a pull request would merge into.
type Repository struct {
	ID            NodeID
	Name          string // "owner/name".
	DefaultBranch string
	Methods       []MergeMethod // What its settings allow.
}

// PullRequest is everything that one observation learns.
type PullRequest struct {
	Now        time.Time // The Date header of the observation's first reply.
	Viewer     Account   // The owner of github-token.
	Repository Repository

	ID     NodeID
	Number int
	URL    string
	Title  string
	Author Account
	State  State
	Draft  bool
	Fork   bool
	Labels []string

	CreatedAt time.Time
	ClosedAt  time.Time // Zero while it is open.
	// Commits are the newest of its commits, and CommitCount counts them all.
	Commits     []Commit
	CommitCount int
	// Files are the files that it changes, without patches. FilesCut is set when there are more than were read.
	Files                []File
	FilesCut             bool
	Additions, Deletions int

	Head        SHA
	HeadTree    SHA
	Branch      string
	BranchTip   SHA // Where Branch points now; empty once it is deleted.
	Base        string
	BaseTip     SHA // Where Base points now.
	BaseRules   Rules
	Mergeable   Mergeable
	MergeState  MergeState
	Decision    ReviewDecision
	QueueInUse  bool // The base has a merge queue.
	Queued      bool
	QueueCommit SHA    // The commit that the queue tests for it, once there is one.
	Merge       *Merge // Set once merged.

	Comments  []Comment
	Reviews   []Review   // Without pending ones.
	Threads   []Thread   // Without comments of pending reviews, and never empty of comments.
	Reactions []Reaction // The newest on the pull request itself.
	Awaited   []Reviewer // Review requests that are still open.
	Events    []Event
	Checks    []Check // Every check run and the latest status of each context on Head, repeats included.
	Runs      []Run   // Every workflow run on Head.

	// Status is our own commit status on Head, or empty, and StatusText is its description.
	Status     StatusState
	StatusText string

	// HeadSettings is the settings file as Head has it, to be checked and never to be obeyed.
	HeadSettings TextFile
	// These come from the default branch, never from the pull request.
	Settings   TextFile
	CodeOwners TextFile // The first of .github/CODEOWNERS, CODEOWNERS and docs/CODEOWNERS.
	Workflows  []string // The names of the files in .github/workflows, such as "ci.yml".
}

// Summary is what a listing says of a pull request: enough to choose which to observe.
type Summary struct {
	Number    int
	State     State
	Head      SHA
	Fork      bool
	Author    Account
	Draft     bool
	Labels    []string
	UpdatedAt time.Time
	ClosedAt  time.Time
	// CheckedAt is when CI last reported on Head, which GitHub does not count as an update.
	CheckedAt time.Time
	// Status is our own commit status on Head, or empty.
	Status StatusState
	// Commented is set when the viewer has commented, or may have among comments that the listing did not reach.
	Commented bool
	// CommentedAt is the last time that the viewer wrote or edited a comment that the listing reached.
	CommentedAt time.Time
}

// Listing is the repository's open pull requests and the ones merged most recently.
type Listing struct {
	Now    time.Time
	Viewer Account
	Pulls  []Summary
	// Settings is the default branch's settings file.
	Settings TextFile
}

// Observation is one pull request of a batch, or why it could not be read.
type Observation struct {
	Number int
	Pull   *PullRequest
	Err    error
}

// Issue is an issue of the repository.
type Issue struct {
	Number int
	URL    string
	Title  string
	Body   string
	Open   bool
	// Tampered is set when the body was last edited by someone other than its author.
	Tampered bool
}

// LinkedIssue is an issue that a pull request would close, with each title and each body that it has had.
type LinkedIssue struct {
	Number         int
	Author         Account
	Titles, Bodies []Revision
}
