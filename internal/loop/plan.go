package loop

import (
	"strings"

	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/words"
)

// Stage names one thing that must hold before the loop goes further.
type Stage string

// The stages, in order.
const (
	StageScope    Stage = "scope"
	StageState    Stage = "state"
	StagePause    Stage = "pause"
	StageRound    Stage = "round"
	StageConflict Stage = "conflict"
	StageCI       Stage = "ci"
	StagePassOn   Stage = "pass-on"
	StageAsk      Stage = "ask"
	StageAwait    Stage = "await"
	StageFix      Stage = "fix"
	StageQuorum   Stage = "quorum"
	StageBlockers Stage = "blockers"
	StageNits     Stage = "nits"
	StageFinal    Stage = "final"
	StageLand     Stage = "land"
)

// stages are tried in order, and the first that gives a step decides.
var stages = []struct {
	name Stage
	try  func(planner) *Step
}{
	{StageScope, planner.outOfScope},
	{StageState, planner.untrustedState},
	{StagePause, planner.paused},
	{StageRound, planner.finishRound},
	{StageConflict, planner.mendConflict},
	{StageCI, planner.awaitCI},
	{StagePassOn, planner.passOn},
	{StageAsk, planner.askReviewers},
	{StageAwait, planner.awaitReviewers},
	{StageFix, planner.fixFindings},
	{StageQuorum, planner.lackOfQuorum},
	{StageBlockers, planner.awaitBlockers},
	{StageNits, planner.settleNits},
	{StageFinal, planner.lastConditions},
	{StageLand, planner.land},
}

// Plan returns the next step. It only reads the situation.
func Plan(s *Situation) Step {
	p := planner{s}
	for _, stage := range stages {
		if step := stage.try(p); step != nil {
			step.stage = stage.name
			return *p.announce(step)
		}
	}
	panic("the last stage always decides")
}

func (p planner) outOfScope() *Step {
	if tidy := p.deleteSpentRef(); tidy != nil && !p.inScope() {
		tidy.outcome = Skipped
		return tidy
	}
	switch excluded := p.policy.Excludes(p.pull.Author, p.pull.Labels); {
	case p.pull.State == pr.Merged && p.stored != nil:
		return p.merged()
	case p.pull.State != pr.Open:
		return act(Skipped, reason.NotOpen.Saying(strings.ToLower(string(p.pull.State))))
	case excluded == policy.HasSkipLabel:
		return act(Skipped, reason.HasSkipLabel.For(p.policy.SkipLabel))
	case excluded == policy.LacksLabel:
		return act(Skipped, reason.LacksLabel.For(p.policy.Label))
	case excluded == policy.IgnoredAuthor:
		return act(Skipped, reason.IgnoredAuthor.For(p.pull.Author.String()))
	case p.pull.Draft:
		return p.wait(Skipped, reason.Draft, turnOf(Author))
	}
	return nil
}

// untrustedState fails closed.
func (p planner) untrustedState() *Step {
	switch broken := p.state.Broken; {
	case p.facts.TooLarge != "":
		return p.tooLarge()
	case p.facts.Newer:
		step := p.stop(StateError, reason.NewerState)
		step.notice = "NEWER_STATE"
		return step
	case broken != nil:
		step := p.stop(StateError, reason.BrokenState.Saying(broken.Reason))
		step.notice = string(StateError) + "-" + words.Digest(12, broken.At.UTC().String())
		return step
	}
	return nil
}

func (p planner) paused() *Step {
	if p.state.PausedBy == "" {
		return nil
	}
	return p.tellParked(p.wait(Paused, reason.Paused.For(p.state.PausedBy), turnOf(Maintainer)))
}
