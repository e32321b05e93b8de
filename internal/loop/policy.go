package loop

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// DefaultReviewTimeout is how long an app gets to answer.
const DefaultReviewTimeout = 30 * time.Minute

// Policy is the user's inputs, checked and with their defaults filled in.
type Policy struct {
	Reviewers   []Reviewer // At least one.
	AnyQuorum   bool
	TrustAnyone bool

	Label         string
	SkipLabel     string
	IgnoreAuthors []string

	// Workflow is the file of the workflow that runs us, whose checks are not CI.
	Workflow       string
	RequireCI      bool
	RequiredChecks []string
	IgnoreChecks   []string
	CITimeout      time.Duration
	CIReruns       int

	SettleTime    time.Duration
	QuietPeriod   time.Duration
	MaxPasses     int
	MaxReviews    int
	DailyReviews  int
	ReviewRetries int

	Fixers     []Fixer
	FixTimeout time.Duration
	MaxRounds  int
	Resolve    Resolve
	Nits       Nits

	AutoMerge    bool
	MergeMethod  pr.MergeMethod
	DeleteBranch bool
}

// Route is how a reviewer is asked.
type Route string

// The routes.
const (
	ByComment       Route = "comment"
	ByReviewRequest Route = "review-request"
	ByChannel       Route = "channel" // Outside GitHub.
)

// Reviewer is one party whose approval the loop seeks.
type Reviewer struct {
	Name    string
	Route   Route
	Timeout time.Duration
	// Command is the comment that asks, and Aliases are other comments that would.
	Command string
	Aliases []string
	// Target is whom a review request names.
	Target pr.Reviewer
	// Logins are the accounts that speak for it. See also Target and Preset.AnswersAsActor.
	Logins []string
	Preset *review.Preset
	// Channel describes a reviewer on the route ByChannel.
	Channel Channel
}

// Channel is what the loop must know of a way to reach a reviewer outside GitHub.
type Channel struct {
	// Inbox is set when requests and answers can be read back. A request is
	// then safe to send twice, and its findings stay off the pull request.
	Inbox bool
	// RunsCode is set when a program on this machine opens the pull request's files.
	RunsCode bool
	// MaxAnswers bounds the reviews of one pull request. Zero is no bound of its own.
	MaxAnswers int
}

// named reports whether it is someone in particular, and not just a command that anyone may answer.
func (r *Reviewer) named() bool {
	return len(r.Logins) > 0 || r.Route != ByComment || r.Target != pr.Reviewer{} || r.answersAsActor()
}

func (r *Reviewer) answersAsActor() bool {
	return r.Preset != nil && r.Preset.AnswersAsActor && len(r.Logins) == 0
}

// human reports whether it is a person or a team.
func (r *Reviewer) human() bool {
	return r.Preset == nil && r.Target != pr.Reviewer{} && !r.Target.Account.App
}

// triggeredBy reports whether a comment opens with one of its commands, as a whole word.
func (r *Reviewer) triggeredBy(body string) bool {
	opens := func(command string) bool { return opensWith(body, command) }
	return opens(r.Command) || slices.ContainsFunc(r.Aliases, opens)
}

// Method is how a fix comes about.
type Method string

// The methods. The first four are a user's fixers; the rest are the loop's own.
const (
	Apply    Method = "suggestions" // Apply suggestion blocks, here and now.
	Run      Method = "command"     // Run an agent, here and now.
	Dispatch Method = "job"         // Hand the task to another job.
	Mention  Method = "mention"     // Hand the task to an agent on GitHub.
	BringIn  Method = "git"         // Merge the base.
	Defer    Method = "defer"       // Change nothing, and file the nits.
)

// Fixer is one entry of the fixer input.
type Fixer struct {
	Method Method
	// Unfit says why it cannot work on this machine.
	Unfit string
	// Handle and Logins are how a Mention addresses its agent, and who then answers.
	Handle string
	Logins []string
}

// Resolve says whose threads we resolve once fixed.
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

// LeavesOut says why the policy does not cover a pull request, or "" if it does.
func (p *Policy) LeavesOut(author pr.Account, labels []string) string {
	switch {
	case p.SkipLabel != "" && containsFold(labels, p.SkipLabel):
		return "it has the label " + code(p.SkipLabel)
	case p.Label != "" && !containsFold(labels, p.Label):
		return "it lacks the label " + code(p.Label)
	case slices.ContainsFunc(p.IgnoreAuthors, author.Matches):
		return code(author.String()) + " is in `ignore-authors`"
	}
	return ""
}

// Commands lists every comment that would set a reviewer or a fixer to work.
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
