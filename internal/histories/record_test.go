package histories

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// account is a login, in the spelling where "name[bot]" is an app.
type account string

const (
	dev      account = "dev"   // A writer, and the author unless the pull request is a fork's.
	forker   account = "frank" // The author of a fork's pull request, who cannot write.
	rita     account = "rita"  // A writer.
	maya     account = "maya"  // A writer.
	admin    account = "ada"   // A writer who never loses access, and only acts in the end.
	passerBy account = "stranger"
	actor    account = "robin" // The owner of actor-token.
	codex    account = "chatgpt-codex-connector[bot]"
	cursor   account = "cursor[bot]" // Its clean verdict is on what is new only.
)

func (a account) isBot() bool { return strings.HasSuffix(string(a), "[bot]") }

// reviewerName is how the input reviewer and the command waive name the account.
func (a account) reviewerName() string {
	switch a {
	case codex:
		return "codex"
	case cursor:
		return "cursor"
	}
	return "@" + string(a)
}

// A tree holds a version number for each part of the pull request that can change by itself.
type tree [5]int

// The parts of a tree. Those before padding are lines of listFile, on which threads are opened.
const (
	padding   = 3 // Lines at the top of listFile, which move the others down.
	otherPart = 4 // The whole of otherFile.

	listFile  = "list.txt"
	otherFile = "other.txt"
)

func (t tree) line(part int) int { return t.paddingLines() + 4*part + 3 }

func (t tree) paddingLines() int { return 1 + t[padding]%3 }

func lineText(part, version int) string { return fmt.Sprintf("part %d version %d", part, version) }

func (t tree) files() map[string]string {
	var list strings.Builder
	for n := range t.paddingLines() {
		fmt.Fprintf(&list, "%s, line %d\n", lineText(padding, t[padding]), n)
	}
	for part := range padding {
		fmt.Fprintf(&list, "begin %[1]d\nbefore %[1]d\n%[2]s\nafter %[1]d\n", part, lineText(part, t[part]))
	}
	return map[string]string{listFile: list.String(), otherFile: lineText(otherPart, t[otherPart]) + "\n"}
}

// parseTree reads the contents of both files back.
func parseTree(contents string) tree {
	var t tree
	for line := range strings.Lines(contents) {
		var part, version int
		if n, _ := fmt.Sscanf(line, "part %d version %d", &part, &version); n == 2 {
			t[part] = version
		}
	}
	return t
}

type commit struct {
	name   string
	sha    string
	parent *commit // Nil for one that sits on the base.
	tree   tree
	at     time.Time
	// mergesBase is set if it brings in a new commit of the base.
	mergesBase bool
	byFixer    bool
	runs       []*run
	noticed    bool // The product called for a person while this was the head.
}

// contains reports whether other is c or one of its ancestors.
func (c *commit) contains(other *commit) bool {
	for ; c != nil; c = c.parent {
		if c == other {
			return true
		}
	}
	return false
}

// A run is one run of a check.
type run struct {
	check   string
	state   string
	inDraft bool
	seen    bool // By a tick whose state still stands.
}

const (
	passed    = "success"
	failed    = "failure"
	skipped   = "skipped"
	cancelled = "cancelled"
	running   = "in_progress"
)

var checks = []string{"test", "lint"}

type surface string

const (
	topLevel surface = "comment"
	inReview surface = "review"
	inThread surface = "inline"
)

// The states of a review.
const (
	commented        = "commented"
	approved         = "approved"
	changesRequested = "changes-requested"
)

// A revision is one version of a post.
type revision struct {
	text
	by   account
	at   time.Time
	head *commit
}

type post struct {
	name      string
	id        int64
	url       string
	by        account
	surface   surface
	revisions []revision
	deleted   bool

	// For a review.
	state     string
	dismissed bool
	threads   []*thread
	// commit is what a review, or a thread's first comment, was submitted on.
	commit *commit
	// For an inline comment. A reply has no review.
	thread *thread
	review *post

	// seenAt is when a tick last read it, unless the state was lost since. seenOpenAt is the same for its unresolved thread.
	seenAt, seenOpenAt time.Time
	// perhapsSeenOpenAt is when any tick last ran beside its unresolved thread, or the state was forged to say so.
	perhapsSeenOpenAt time.Time
	fixes             []fix
}

// A fix is a commit by the product's own fixer, which claims to settle a finding.
type fix struct {
	part, before int
	at           time.Time
}

func (p *post) createdAt() time.Time { return p.revisions[0].at }

func (p *post) current() revision { return p.revisions[len(p.revisions)-1] }

type thread struct {
	part     int
	posts    []*post
	resolver account // Empty while it is open.
	// resolvedAt is known here, although GitHub does not tell it.
	resolvedAt time.Time
	// seenResolved is set once a tick whose state still stands saw it resolved.
	seenResolved bool
	// reopenedOn is the head when it was last unresolved.
	reopenedOn *commit
}

// A request is a trigger, or a review request that was open after a tick. Without a named reviewer, to is empty.
type request struct {
	to   account
	at   time.Time
	head *commit
}

type interval struct{ from, to time.Time }

// A record is all that has happened to one pull request, with what each act meant.
type record struct {
	settings
	now    time.Time
	author account

	head, previousHead *commit
	commits            []*commit
	base               string
	// pushedAt is the last change of head, and retargetedAt of base.
	pushedAt, retargetedAt time.Time

	posts    []*post
	threads  []*thread
	requests []request

	draft, closed, merged, holdLabel bool
	readyAt                          time.Time
	// asleep lists the ended times as a draft or closed, and asleepSince is the start of the present one.
	asleep      []interval
	asleepSince time.Time

	// revoked holds whoever has ever lost write access, and whether it is lost now.
	revoked map[account]bool
	// cacheDoubtfulUntil is an hour after a change that a cached permission may hide.
	cacheDoubtfulUntil time.Time
}

func (r *record) writes(a account) bool {
	return (a == dev || a == rita || a == maya || a == admin) && !r.revoked[a]
}

func (r *record) named(a account) bool { return slices.Contains(r.reviewers, a) || a == r.final }

// changedAt is the last change of head or base.
func (r *record) changedAt() time.Time {
	if r.retargetedAt.After(r.pushedAt) {
		return r.retargetedAt
	}
	return r.pushedAt
}

// forget notes that the stored state is gone, or can no longer be relied on.
func (r *record) forget() {
	for _, p := range r.posts {
		p.seenAt, p.seenOpenAt = time.Time{}, time.Time{}
	}
	for _, t := range r.threads {
		t.seenResolved = false
	}
	for _, c := range r.commits {
		for _, each := range c.runs {
			each.seen = false
		}
	}
}

// look notes that a tick ran. It is sure to remember what it saw only if it could store its state.
func (r *record) look(remembers bool) {
	for _, p := range r.posts {
		open := p.thread != nil && p.thread.resolver == ""
		if open {
			p.perhapsSeenOpenAt = r.now
		}
		if remembers && !p.deleted {
			if p.seenAt = r.now; open {
				p.seenOpenAt = r.now
			}
		}
	}
	if !remembers {
		return
	}
	for _, t := range r.threads {
		t.seenResolved = t.seenResolved || t.resolver != ""
	}
	for _, each := range r.head.runs {
		each.seen = true
	}
}
