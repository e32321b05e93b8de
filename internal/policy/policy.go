// Package policy holds the settings by which one pull request is judged, checked and with their defaults filled in.
package policy

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Policy is the settings for one pull request. It is not changed once built.
type Policy struct {
	// Reviewers is empty for `reviewer: none`.
	Reviewers []Reviewer
	// FinalReviewers are people and teams who are asked last. Each must approve.
	FinalReviewers []Reviewer
	// OtherReviewers are those that only other rules, or earlier settings, name. Their findings count, so
	// that a change of rule closes none. They approve nothing.
	OtherReviewers []Reviewer
	// OtherFixers are the logins of agents that only other rules mention, so that a change of rule makes no reviewer of a fixer.
	OtherFixers []string
	// CodeOwners adds the owners of the changed files to the final reviewers. FinalTimeout is how long they get.
	CodeOwners   bool
	FinalTimeout time.Duration
	// OtherAppTimeout is how long an app that is not a reviewer gets to review or reply.
	OtherAppTimeout time.Duration
	AnyQuorum       bool
	TrustAnyone     bool
	// BlockOn is the lowest level that blocks. Empty leaves that to each preset.
	BlockOn review.Level
	Carry   Carry

	Label         string
	SkipLabel     string
	IgnoreAuthors []string

	// Workflow is the file of the workflow that runs us, whose checks are not CI. It is empty in a terminal.
	// WorkflowName and RunID identify our own runs where GitHub does not give their file.
	Workflow     string
	WorkflowName string
	RunID        int64
	// Job is the id of the job in that workflow that runs us.
	Job string
	// IsReviewBotCheck reports whether a check or a workflow of this name belongs to any preset, in use or not.
	IsReviewBotCheck func(name string) bool

	RequireCI      bool
	RequiredChecks []string
	IgnoreChecks   []string
	// OnlyRequiredChecks is `ci-scope: required`.
	OnlyRequiredChecks bool
	CITimeout          time.Duration
	CIReruns           int

	SettleTime    time.Duration
	QuietPeriod   time.Duration
	MaxPasses     int
	MaxReviews    int
	DailyReviews  int
	ReviewRetries int

	Fixers     []Fixer
	FixTimeout time.Duration
	MaxRounds  int
	// IsProtected reports whether protected-paths covers a path. No fixer may change one, or more than MaxFixLines.
	IsProtected func(path string) bool
	MaxFixLines int
	Resolve     Resolve
	Nits        Nits

	AutoMerge    bool
	MergeMethod  pr.MergeMethod
	DeleteBranch bool
	// HoldLabels are patterns in which * stands for anything.
	HoldLabels []string
	// MergeAnyFork is `unattended-merge: anyone`.
	MergeAnyFork bool

	// Notify holds "author", "@user" and "@org/team".
	Notify         []string
	AttentionLabel string
	RemindAfter    time.Duration
	RearmWorkflow  string

	// Rules names the rules of the settings file that matched, in order.
	Rules []string
	// BrokenSettings is the fault that this pull request would bring into the settings file, if any.
	BrokenSettings string
}

// Carry says which changes of head an approval survives.
type Carry string

// The values of carry-approval. Empty is CarryNever.
const (
	CarryNever       Carry = "never"
	CarryBaseUpdates Carry = "base-updates"
	CarrySameDiff    Carry = "same-diff"
)

// Resolve says whose threads we resolve once their findings are closed.
type Resolve string

// The values of resolve-threads.
const (
	ResolveBots Resolve = "bots"
	ResolveAll  Resolve = "all"
	ResolveNone Resolve = "none"
)

// Nits says what becomes of findings that do not block.
type Nits string

// The values of nits.
const (
	FixNits   Nits = "fix"
	DeferNits Nits = "defer"
	AskNits   Nits = "ask"
)

// Exclusion names the input that leaves a pull request out.
type Exclusion string

// The exclusions.
const (
	Included      Exclusion = ""
	HasSkipLabel  Exclusion = "skip-label"
	LacksLabel    Exclusion = "label"
	IgnoredAuthor Exclusion = "ignore-authors"
)

// Excludes returns why the policy does not cover a pull request, or Included.
func (p *Policy) Excludes(author pr.Account, labels []string) Exclusion {
	has := func(label string) bool {
		return slices.ContainsFunc(labels, func(each string) bool { return strings.EqualFold(each, label) })
	}
	switch {
	case p.SkipLabel != "" && has(p.SkipLabel):
		return HasSkipLabel
	case p.Label != "" && !has(p.Label):
		return LacksLabel
	case slices.ContainsFunc(p.IgnoreAuthors, author.Matches):
		return IgnoredAuthor
	}
	return Included
}

// Commands returns every comment that would set a reviewer or a fixer to work.
func (p *Policy) Commands() []string {
	var commands []string
	for _, r := range p.Reviewers {
		commands = append(append(commands, r.Command), r.Aliases...)
	}
	for _, f := range p.Fixers {
		commands = append(commands, f.Handle)
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
}

// NamesReviewers reports whether the reviewers are particular accounts, and not whoever answers the review command.
func (p *Policy) NamesReviewers() bool { return len(p.Reviewers) > 0 && p.Reviewers[0].Named() }

// FixerLogins returns the accounts under which its fixers write on GitHub.
func (p *Policy) FixerLogins() []string {
	var logins []string
	for _, fixer := range p.Fixers {
		logins = append(logins, fixer.Logins...)
	}
	return logins
}

// Carries reports whether an approval can outlive its head.
func (p *Policy) Carries() bool { return p.Carry == CarryBaseUpdates || p.Carry == CarrySameDiff }
