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

// rule says what must hold, and gives a verdict where it does not.
type rule struct {
	name string
	try  func(*decider) *verdict
}

// rules are tried in order, and the first that gives a verdict decides.
func rules() []rule {
	return []rule{
		{"The pull request is open and ours", (*decider).inScope},
		{"It is within our limits", (*decider).withinLimits},
		{"The state can be trusted", (*decider).stateHolds},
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

func (d *decider) tryRules() *verdict {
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
func (d *decider) holds(fact string) *verdict {
	d.steps[len(d.steps)-1].Fact = fact
	return nil
}

// need asks for a fact. Its verdict only serves to end the rules early.
func (d *decider) need(need Need) *verdict {
	d.needs = append(d.needs, need)
	return &verdict{outcome: Unavailable}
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

// verdict is a rule's answer.
type verdict struct {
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
	// unsaved is set when the effect must come before this state is stored.
	unsaved bool
	unknown bool // GitHub has not made its test merge.
}

func going(outcome Outcome, format string, args ...any) *verdict {
	return &verdict{outcome: outcome, next: fmt.Sprintf(format, args...)}
}

// stop calls for a person, once for this head.
func (d *decider) stop(outcome Outcome, format string, args ...any) *verdict {
	v := going(outcome, format, args...)
	v.person, v.notice = true, d.key(string(outcome))
	return v
}

// stopped repeats a stop that was stored.
func (d *decider) stopped(s *Stop) *verdict { return d.stop(s.Outcome, "%s", s.Next) }

func (d *decider) needsSetup(format string, args ...any) *verdict {
	return d.stop(NeedsSetup, format, args...).silently()
}

// silently leaves out the notice, where the pull request is not at fault or GitHub already shows the cause.
func (v *verdict) silently() *verdict {
	v.notice = ""
	return v
}

// about makes the notice one for each subject.
func (v *verdict) about(subjects ...string) *verdict {
	v.notice = string(v.outcome) + "-" + digest(12, append(subjects, v.notice)...)
	return v
}

func (v *verdict) by(deadline time.Time) *verdict {
	v.until, v.wake = deadline, sooner(v.wake, deadline)
	return v
}

func (v *verdict) doing(effect Effect) *verdict {
	v.effect = effect
	return v
}

func (v *verdict) kept() *Stop { return &Stop{v.outcome, v.next} }

func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(each T) bool {
		repeated := seen[each]
		seen[each] = true
		return repeated
	})
}
