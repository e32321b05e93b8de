package loop

import (
	"maps"
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
)

// Facts is what a tick knows. Beyond Pull, each fact is absent until a [Need] has asked for it.
type Facts struct {
	Pull *pr.PullRequest
	// TooLarge names the limit that was passed. Pull is then incomplete.
	TooLarge string
	// Damage is why the stored state cannot be used. Newer is set if a later release wrote it.
	Damage *state.Damage
	Newer  bool
	// Delivering is set when this run brings a job's answer. Nothing reads its own list of tasks.
	Delivering bool
	// OtherInputs is set when that run was given other inputs than the loop's own ticks. It then approves nothing.
	OtherInputs bool
	// FormerPolicy is the policy that was last stored, if the settings have changed since.
	FormerPolicy *policy.Policy
	// FetchFailure is why a fact could not be fetched. Decide then asks for no more.
	FetchFailure string
	// StaleSettings is set when the policy is only the one last stored. Decide then does nothing but take a success back.
	StaleSettings bool

	*evidence.Facts
	// Unready maps a reviewer outside GitHub to what keeps it from working, or to "".
	Unready map[string]string
	Shared  *state.Shared
	// Readable says, by [CheckKey], whether a failed check has anything for a fixer to read.
	Readable map[string]bool

	Editors *pr.Editors

	// These describe the world after the latest effect. [Facts.Refresh] drops them.
	Mail       map[string]review.Mail
	Base       *pr.BaseHealth
	Neighbours *pr.Neighbours
	FollowUp   *pr.Issue // With number zero if there is none.
	Landed     *bool     // Whether the head descends from the task's commit.
	Progress   *pr.MergeProgress
	// MergeBox is the merge state as the token that merges sees it.
	MergeBox *pr.MergeState
	// QueueStatus is our status on the merge queue's commit.
	QueueStatus *pr.StatusState
	// Siblings is the worst status of the other pull requests on this head.
	Siblings *pr.StatusState

	// results holds what became of this tick's effects, by key.
	results map[string]Result
}

// NewFacts starts a tick's knowledge from one observation.
func NewFacts(p *pr.PullRequest) *Facts {
	return &Facts{
		Pull: p, Facts: evidence.NewFacts(), Unready: map[string]string{}, Readable: map[string]bool{},
		Mail: map[string]review.Mail{}, results: map[string]Result{},
	}
}

// Refresh takes a new observation, and forgets what an effect or the time since may have changed.
func (f *Facts) Refresh(p *pr.PullRequest) {
	f.Pull, f.Mail = p, map[string]review.Mail{}
	f.Base, f.Neighbours, f.FollowUp, f.Landed, f.Progress, f.MergeBox, f.QueueStatus, f.Siblings = nil, nil, nil, nil, nil, nil, nil, nil
}

// Record notes what became of an effect.
func (f *Facts) Record(effect Effect, result Result) {
	result.effect = effect
	f.results[effect.Key()] = result
}

// tried reports whether this tick has made an effect, with or without success.
func (f *Facts) tried(key string) bool {
	_, ok := f.results[key]
	return ok
}

func (f *Facts) failure(key string) *pr.Failure { return f.results[key].Failure }

func (f *Facts) succeeded(key string) bool { return f.tried(key) && f.failure(key) == nil }

// allResults returns the results in a fixed order.
func (f *Facts) allResults() []Result {
	var all []Result
	for _, key := range slices.Sorted(maps.Keys(f.results)) {
		all = append(all, f.results[key])
	}
	return all
}

// Need is a fact without which Decide will not answer.
type Need = evidence.Need

// The loop's own topics, each named for its field of Facts. Package evidence has the others.
const (
	NeedUnready     evidence.Topic = "unready"
	NeedShared      evidence.Topic = "shared"
	NeedReadable    evidence.Topic = "readable"
	NeedMail        evidence.Topic = "mail"
	NeedBase        evidence.Topic = "base"
	NeedNeighbours  evidence.Topic = "neighbours"
	NeedFollowUp    evidence.Topic = "follow-up"
	NeedLanded      evidence.Topic = "landed"
	NeedProgress    evidence.Topic = "progress"
	NeedEditors     evidence.Topic = "editors"
	NeedMergeBox    evidence.Topic = "merge-box"
	NeedQueueStatus evidence.Topic = "queue-status"
	NeedSiblings    evidence.Topic = "siblings"
)

// Result is what became of an effect. A write whose fate is unknown has none and ends the tick, unless [NextTickRepeats] it.
type Result struct {
	// Failure is set when the effect certainly did not happen.
	Failure *pr.Failure
	// Setup is what a person must mend first, and Lost why an agent's work cannot be known.
	Setup string
	Lost  string

	Work     Work
	Receipt  review.Receipt
	Progress pr.MergeProgress

	effect Effect
}

// passing reports whether a refusal is worth another try, later.
func passing(failure *pr.Failure) bool { return failure.Transient || failure.Kind == pr.Unavailable }

// Work is what an attempt produced.
type Work struct {
	// Commit is empty if nothing changed. Ref is where it is kept until the push.
	Commit pr.SHA
	Ref    string

	Tree    pr.SHA
	Changes []Edit
	Replies []Reply
	// Refusal is why the answer was not accepted. Key is the task that it named, if another.
	Refusal string
	Key     string
	// Unsignable is set beside a Refusal when the base requires signatures and GitHub cannot make the commit.
	// Another try would end the same way, so the work waits for the author.
	Unsignable bool
}

// Edit is one file's blob before and after.
type Edit struct {
	Path          string
	Before, After pr.SHA
}

// Reply is a fixer's answer to one finding.
type Reply struct {
	ID     string
	Action review.Action
	Text   string
}
