// Package loop decides what a pull request needs next. It uses no network,
// file, environment or clock: [Decide] is a function of its arguments.
package loop

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/pr"
)

// rule brings the state up to date on one matter, and gives a ruling if the loop cannot go past it.
type rule struct {
	name string
	try  func(*decider) *ruling
}

// rules are tried in order, and the first that gives a ruling decides.
func rules() []rule {
	return []rule{
		{"The pull request is open and ours", (*decider).inScope},
		{"It is within our limits", (*decider).withinLimits},
		{"This release may write the state", (*decider).stateIsOurs},
		{"A new head or base voids what came before", (*decider).followHead},
		{"The maintainers' commands are obeyed", (*decider).followCommands},
		{"The state can be trusted", (*decider).stateHolds},
		{"The requests that were made are recorded", (*decider).followRequests},
		{"A fixer's answer is taken in", (*decider).collectWork},
		{"The loop is not paused", (*decider).notPaused},
		{"The last round is pushed and answered", (*decider).finishRound},
		{"There is no conflict", (*decider).noConflict},
		{"CI is green", (*decider).ciGreen},
		{"What the reviewers said is passed on", (*decider).passOn},
		{"Every reviewer who is due has been asked", (*decider).askReviewers},
		{"No reviewer is still at work", (*decider).awaitReviewers},
		{"No finding waits for a fix", (*decider).fixFindings},
		{"The quorum has approved", (*decider).quorumApproves},
		{"Nothing else blocks", (*decider).nothingBlocks},
		{"The nits are settled", (*decider).settleNits},
		{"The pull request lands", (*decider).land},
	}
}

// Decide gives the outcome for a pull request and at most one effect. The
// stored state is nil if there is none, and is not changed.
func Decide(policy *Policy, stored *State, facts *Facts) Decision {
	d := newDecider(policy, stored, facts)
	v := d.tryRules()
	decision := d.conclude(v)
	// Before anything is done in the world, and before blaming the set-up, cached facts are read again.
	if decision.Effect != nil || decision.Outcome == NeedsSetup {
		d.needs = append(d.needs, d.recalled...)
	}
	if len(d.needs) > 0 {
		return Decision{Needs: distinct(d.needs)}
	}
	return decision
}

// decider is the working memory of one decision.
type decider struct {
	policy *Policy
	facts  *Facts
	pull   *pr.PullRequest
	now    time.Time

	stored *State
	state  *State
	head   *Head
	// live is set once the pull request is known to have a loop, and readable once all of it may be judged.
	live, readable bool

	// needs are the facts that were missed; whatever was concluded without them is thrown away.
	// recalled are the facts that were taken from the cache.
	needs, recalled []Need
	// renewals bring expired entries of the cache up to date.
	renewals []func()
	steps    []Step
	notes    []string

	talk     *conversation
	gate     *CI
	seats    []*seat
	findings []*Finding
	gathered bool
}

func newDecider(policy *Policy, stored *State, facts *Facts) *decider {
	p := facts.Pull
	d := &decider{policy: policy, facts: facts, pull: p, now: p.Now, stored: stored}
	if stored != nil {
		d.state = stored.clone()
	} else {
		d.state = &State{Version: Version, Number: p.Number}
	}
	d.head = &d.state.Head
	return d
}

func (d *decider) tryRules() *ruling {
	for _, rule := range rules() {
		d.steps = append(d.steps, Step{Rule: rule.name})
		if v := rule.try(d); v != nil {
			d.steps[len(d.steps)-1].Fact = v.next
			return v
		}
	}
	panic("the last rule always decides")
}

// holds ends a rule that has nothing to say, and records why.
func (d *decider) holds(fact string) *ruling {
	d.steps[len(d.steps)-1].Fact = fact
	return nil
}

// need asks for a fact. Its ruling only serves to end the rules early.
func (d *decider) need(need Need) *ruling {
	d.needs = append(d.needs, need)
	return &ruling{outcome: Unavailable}
}

func (d *decider) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

// key names something that happens once for this head, until a retry.
func (d *decider) key(what string, parts ...string) string {
	scope := []string{strconv.Itoa(d.pull.Number), string(d.head.SHA),
		d.head.SeenAt.Format(time.RFC3339), strconv.Itoa(d.head.Epoch), strconv.Itoa(d.state.Retries)}
	return what + "-" + digest(12, append(scope, parts...)...)
}

// short is the head as our sentences name it.
func (d *decider) short() string { return "`" + d.pull.Head.Short() + "`" }

// ruling is a rule's answer.
type ruling struct {
	outcome Outcome
	next    string
	effect  Effect
	// person is set when someone must act, and notice is the key of the comment that says so.
	person bool
	notice string
	until  time.Time
	wake   time.Time
	// status overrides the commit status that the outcome implies.
	status pr.StatusState
	// withheld is set when this state must not be stored yet.
	withheld bool
	// askMergeability is set when GitHub has not made its test merge.
	askMergeability bool
}

func going(outcome Outcome, format string, args ...any) *ruling {
	return &ruling{outcome: outcome, next: fmt.Sprintf(format, args...)}
}

// stop calls for a person, once for this head.
func (d *decider) stop(outcome Outcome, format string, args ...any) *ruling {
	v := going(outcome, format, args...)
	v.person, v.notice = true, d.key(string(outcome))
	return v
}

// stopped repeats a stop that was stored.
func (d *decider) stopped(s *Stop) *ruling { return d.stop(s.Outcome, "%s", s.Next) }

func (d *decider) needsSetup(format string, args ...any) *ruling {
	return d.stop(NeedsSetup, format, args...).silently()
}

// silently leaves out the notice, where the pull request is not at fault or GitHub already shows the cause.
func (v *ruling) silently() *ruling {
	v.notice = ""
	return v
}

// about makes the notice one for each subject.
func (v *ruling) about(subjects ...string) *ruling {
	v.notice = string(v.outcome) + "-" + digest(12, append(subjects, v.notice)...)
	return v
}

func (v *ruling) by(deadline time.Time) *ruling {
	v.until, v.wake = deadline, sooner(v.wake, deadline)
	return v
}

func (v *ruling) doing(effect Effect) *ruling {
	v.effect = effect
	return v
}

func (v *ruling) kept() *Stop { return &Stop{v.outcome, v.next} }

func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(each T) bool {
		repeated := seen[each]
		seen[each] = true
		return repeated
	})
}
