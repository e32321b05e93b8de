package loop

import (
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

const (
	day = 24 * time.Hour
	// resendAfter is how long a write may take to show before it is sent again.
	resendAfter = 2 * time.Minute
	maxTries    = 3
)

// Party is whose turn it is.
type Party string

// The parties.
const (
	Nobody     Party = ""
	Author     Party = "author"
	Reviewer   Party = "reviewer"
	Maintainer Party = "maintainer"
	Fixer      Party = "fixer"
	CI         Party = "ci"
	GitHub     Party = "github" // Or the clock.
)

func (p Party) isMachine() bool { return p == CI || p == GitHub }

// Step is what [Plan] picks.
type Step struct {
	// needs, if any, are all that there is to it.
	needs []Need

	outcome Outcome
	reason  reason.Reason
	effect  Effect
	stage   Stage
	// approval is set if the outcome rests on one.
	approval *verdict.Approval

	// turn is whose turn it is, and waitsFor who that is, where they can be mentioned.
	turn     Party
	waitsFor []string
	// person is set when someone must act, and notice is the key of the comment that says so.
	person bool
	notice string
	// telling is what to remember of that notice, if its stop can come again.
	telling *state.Notice
	// budget names the one that is spent, if that is the stop.
	budget string
	// until is the end of the wait, and wake when to look again. rearmAt is when something falls due that no event marks.
	until, wake, rearmAt time.Time
	// clock names a wait that is timed from when it began.
	clock string
	// interrupts is set for a wait that usually passes in a moment. It has a clock of its own, so that the wait which it interrupts runs on.
	interrupts bool
	// settling is set while GitHub may need only a moment, and askMergeability if that is for its test merge.
	settling, askMergeability bool

	// What the effect begins, to be stored before it is made.
	intent *state.Intent
	task   *state.Task
	asking *asking
	// unsaved is set when the state must not be stored yet.
	unsaved bool
	// todo is what the author is to fix.
	todo *state.Task
}

// asking is a request that a step sends.
type asking struct {
	reviewer string
	purpose  state.Purpose
}

// planner makes steps. It changes nothing.
type planner struct{ *Situation }

func need(needs ...Need) *Step { return &Step{needs: needs} }

// act is a step of the loop's own. Its effect is set by doing or deliver.
func act(outcome Outcome, why reason.Reason) *Step { return &Step{outcome: outcome, reason: why} }

func (s *Step) doing(effect Effect) *Step {
	s.effect = effect
	return s
}

// limit is what ends a wait. There are three kinds, and no wait is without one.
type limit struct {
	turn     Party
	waitsFor []string
	at       time.Time
	overdue  *Step
	timer    bool
}

// turnOf leaves a wait open. Only the author's turn, a pause and a hold that a person placed may.
func turnOf(party Party, who ...string) limit { return limit{turn: party, waitsFor: who} }

// deadline waits for a party until a time, and then takes the overdue step.
func deadline(party Party, at time.Time, overdue *Step, who ...string) limit {
	return limit{turn: party, waitsFor: who, at: at, overdue: overdue}
}

// timer waits for a time to come, at which the loop goes on by itself. No event marks it.
func timer(at time.Time) limit { return limit{turn: GitHub, at: at, timer: true} }

// wait makes every wait.
func (p planner) wait(outcome Outcome, why reason.Reason, l limit) *Step {
	if l.overdue != nil && !p.now.Before(l.at) {
		return l.overdue
	}
	step := &Step{outcome: outcome, reason: why, turn: l.turn, waitsFor: l.waitsFor, until: l.at, wake: l.at}
	if l.timer {
		step.rearmAt, step.interrupts = l.at, true
	}
	return step
}

// waitFromNowOn makes a wait whose deadline counts from when it began.
func (p planner) waitFromNowOn(outcome Outcome, why reason.Reason, party Party, length time.Duration, overdue *Step, who ...string) *Step {
	clock, running := clockOf(why), p.head.PersonWait
	if party.isMachine() {
		running = p.head.Wait
	}
	step := p.wait(outcome, why, deadline(party, p.since(running, clock).Add(length), overdue, who...))
	step.clock = clock
	return step
}

// interruption makes a wait for GitHub that usually passes in a moment. It takes the overdue step once it has lasted for ci-timeout.
func (p planner) interruption(outcome Outcome, why reason.Reason, overdue *Step) *Step {
	clock := clockOf(why)
	step := p.wait(outcome, why, deadline(GitHub, p.since(p.head.Interruption, clock).Add(p.policy.CITimeout), overdue))
	step.clock, step.interrupts = clock, true
	return step
}

func clockOf(why reason.Reason) string { return string(why.Code) + "-" + words.Digest(6, why.Names...) }

func (s *Situation) since(clock state.Clock, of string) time.Time {
	if clock.Of == of {
		return clock.Since
	}
	return s.now
}

// polling makes a wait look again soon, and less often the longer it has lasted.
func (p planner) polling(step *Step) *Step {
	if !step.person {
		lasted := p.now.Sub(pr.Sooner(p.since(p.head.Wait, step.clock), p.since(p.head.Interruption, step.clock)))
		step.wake = pr.Sooner(step.until, p.now.Add(max(time.Minute, lasted)))
		step.rearmAt, step.settling = step.wake, lasted < time.Minute
	}
	return step
}

// key names something that happens once for this head, until a retry.
func (s *Situation) key(what string, parts ...string) string {
	scope := []string{strconv.Itoa(s.pull.Number), string(s.head.SHA), s.head.SeenAt.Format(time.RFC3339), strconv.Itoa(s.head.Epoch), strconv.Itoa(s.state.Retries)}
	return what + "-" + words.Digest(12, append(scope, parts...)...)
}

// deliver makes an observable effect happen once. Callers use it only while the effect
// is not to be seen. The step says what the loop is doing meanwhile, and write names the effect.
func (p planner) deliver(step *Step, write reason.Reason, effect Effect) *Step {
	key, left, isNotice := effect.Key(), 0, false
	if batch, ok := effect.(Post); ok {
		left, isNotice = len(batch.Messages), batch.Messages[0].Marker.Kind == evidence.NoticePost
	}
	if failure := p.facts.failure(key); failure != nil {
		return p.refused(write, failure)
	}
	intent := p.intent(key)
	again := intent.At.Add(resendAfter)
	if isNotice && intent.Tries >= maxTries {
		// Nobody could be told that a notice was lost, so it is never given up.
		again, intent.Tries = intent.At.Add(time.Hour), maxTries-1
	}
	if intent.Tries > 0 && p.now.Before(again) {
		showing := p.wait(step.outcome, step.reason, timer(again))
		showing.approval, showing.settling = step.approval, p.facts.tried(key)
		return showing
	}
	if left < intent.Left {
		intent.Tries = 0
	}
	if intent.Tries >= maxTries {
		return p.stop(DeliveryUnknown, reason.WriteLost.Because(write).Counting(maxTries), key)
	}
	step.intent = &state.Intent{Key: key, At: p.now, Tries: intent.Tries + 1, Left: left}
	return step.doing(effect)
}

// refused explains a write that GitHub declined. A later tick tries it again, also after the notice that it keeps failing.
func (p planner) refused(write reason.Reason, failure *pr.Failure) *Step {
	if !passing(failure) {
		return p.needsSetup(reason.Refusal(write, failure))
	}
	why := reason.WriteFailed.Because(write).Quoting(failure.Reason)
	step := p.interruption(Unavailable, why, p.stopFor([]string{string(write.Code)}, Unavailable, why))
	if again := pr.Later(failure.RetryAt, p.now.Add(resendAfter)); !step.person {
		step.until, step.wake, step.rearmAt = again, again, again
	}
	return step
}

func (s *Situation) intent(key string) state.Intent {
	if i := slices.IndexFunc(s.state.Intents, func(each state.Intent) bool { return each.Key == key }); i >= 0 {
		return s.state.Intents[i]
	}
	return state.Intent{}
}

// delivered reports whether a post has been made, although it may since have been deleted.
func (s *Situation) delivered(m evidence.Marker) bool {
	_, shown := s.record.Posted[m]
	return shown || slices.Contains(s.state.Delivered, m.Key) || s.facts.succeeded(m.Key)
}

// say posts one top-level comment. It returns nil once that is done.
func (p planner) say(step *Step, m Message) *Step {
	if p.delivered(m.Marker) {
		return nil
	}
	return p.deliver(step, reason.TheComment, Post{ID(m.Marker.Key), []Message{m}})
}
