package loop

import (
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// Facts is what a tick knows. Beyond Pull, each fact is absent until a [Need] has asked for it.
type Facts struct {
	Pull *pr.PullRequest
	// TooLarge names the limit that was passed. Pull is then incomplete.
	TooLarge string
	// Damage is why the stored state cannot be used. Newer is set if a later release wrote it.
	Damage *Damage
	Newer  bool
	// Delivering is set when this run brings a job's answer. Nothing reads its own list of tasks.
	Delivering bool

	Actor   *pr.Account
	Writers map[pr.Account]bool
	Teams   map[string]Team
	// Unready maps a reviewer outside GitHub to what keeps it from working, or to "".
	Unready map[string]string
	Shared  *Shared

	// These describe the world after the latest effect. [Facts.Refresh] drops them.
	Mail       map[string]review.Mail
	Base       *pr.BaseHealth
	Neighbours *pr.Neighbours
	FollowUp   *pr.Issue // With number zero if there is none.
	Landed     *bool     // Whether the head descends from the task's commit.
	Progress   *pr.MergeProgress
	// Siblings is the worst status of the other pull requests on this head.
	Siblings *pr.StatusState

	// Results holds what became of this tick's effects, by key.
	Results map[string]Result

	// readings spares a tick's later decisions from classifying the same text again.
	readings map[text]*review.Reading
}

// NewFacts starts a tick's knowledge from one observation.
func NewFacts(p *pr.PullRequest) *Facts {
	return &Facts{
		Pull:     p,
		Writers:  map[pr.Account]bool{},
		Teams:    map[string]Team{},
		Unready:  map[string]string{},
		Mail:     map[string]review.Mail{},
		Results:  map[string]Result{},
		readings: map[text]*review.Reading{},
	}
}

// Refresh takes a new observation, and forgets what an effect or the time since may have changed.
func (f *Facts) Refresh(p *pr.PullRequest) {
	f.Pull, f.Mail = p, map[string]review.Mail{}
	f.Base, f.Neighbours, f.FollowUp, f.Landed, f.Progress, f.Siblings = nil, nil, nil, nil, nil, nil
}

// Team is a team's members, or why they cannot be read.
type Team struct {
	Members []pr.Account
	Problem string
}

// Topic is a kind of fact.
type Topic string

// The topics, each named for its field of Facts.
const (
	NeedActor      Topic = "actor"
	NeedWriter     Topic = "writer"
	NeedTeam       Topic = "team"
	NeedUnready    Topic = "unready"
	NeedShared     Topic = "shared"
	NeedMail       Topic = "mail"
	NeedBase       Topic = "base"
	NeedNeighbours Topic = "neighbours"
	NeedFollowUp   Topic = "follow-up"
	NeedLanded     Topic = "landed"
	NeedProgress   Topic = "progress"
	NeedSiblings   Topic = "siblings"
)

// Need is a fact without which Decide will not answer.
type Need struct {
	Topic   Topic
	Account pr.Account // For NeedWriter.
	// Name is the team, the reviewer, the commit or the ticket.
	Name         string
	Conversation review.Conversation // For NeedMail.
}

// Result is what became of an effect. A write whose fate is unknown has none: it ends the tick.
type Result struct {
	// Failure is set when the effect certainly did not happen.
	Failure *pr.Failure
	// Setup is what a person must mend first, and Lost why an agent's work cannot be known.
	Setup string
	Lost  string

	Work     Work
	Receipt  review.Receipt
	Progress pr.MergeProgress
}
