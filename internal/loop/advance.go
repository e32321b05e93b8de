package loop

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
)

// advancer is the only thing that changes the state, and it changes only its own copy.
type advancer struct{ *Situation }

// Advance returns the situation that an observation and the results of this tick's effects make of the stored state.
func Advance(settings *policy.Policy, stored *state.State, facts *Facts) *Situation {
	p := facts.Pull
	s := &Situation{policy: settings, facts: facts, pull: p, now: p.Now, stored: stored, state: &state.State{Version: state.Version, Number: p.Number}}
	if stored != nil {
		s.state = stored.Clone()
	}
	s.head = &s.state.Head
	a := &advancer{s}
	a.readRecord()
	a.takeResults()
	switch {
	case len(s.Needs) > 0:
	case !s.inScope():
		a.rest()
	case facts.TooLarge != "":
		s.state.FirstLimit = cmp.Or(s.state.FirstLimit, s.limitPassed())
	case facts.Newer:
	case len(s.record.Lookups.Missing) > 0:
		s.Needs = s.record.Lookups.Missing
	default:
		a.judge()
	}
	return s
}

// judge follows what has happened, has the verdict made, and notes what that shows.
func (a *advancer) judge() {
	if a.stored == nil {
		a.state.Broken = a.damage()
	}
	a.followHead()
	a.checkTriggers()
	orders := a.obeyCommands()
	a.followRequests()
	a.followTask()
	a.followMerge()
	a.followConflict()
	a.record = a.record.With(a.channelAnswers(), a.outOfQuota())
	a.recallBlockers()
	a.verdict = verdict.Judge(a.record, a.policy, a.memory())
	a.Needs = append(a.Needs, a.verdict.Lookups.Missing...)

	a.acknowledge(orders)
	a.noteFormerActor()
	a.noteFindings()
	a.noteTopLevelFindings(a.verdict)
	a.noteBlockers(a.verdict)
	a.noteFixes()
	a.noteCI()
	a.noteRunningChecks()
	a.noteStandings()
	a.noteQuotas()
	a.voidOutdatedAnswers()
	a.followStop()
	a.dropNeedlessTask()
	a.writeReceipt()
}

func (a *advancer) need(need Need) { a.Needs = append(a.Needs, need) }

// rest stops the clocks of a pull request that is out of scope. It drops the task of one that is closed.
func (a *advancer) rest() {
	a.head.StopClocks()
	switch p := a.pull; {
	case p.State == pr.Open && slices.ContainsFunc(p.Comments, func(c pr.Comment) bool { return isCommand(c.Body) }):
		// Commands are told that they do nothing, so it matters who gave them.
		a.Needs = a.record.Lookups.Missing
	case p.State == pr.Merged && a.head.SHA != p.Head:
		*a.head = state.Head{Epoch: a.head.Epoch + 1, SHA: p.Head, Base: p.Base, SeenAt: a.now}
	}
	if t := a.state.Task; t != nil && (a.pull.State == pr.Merged || (a.pull.State == pr.Closed && !t.Pushed && t.Work != nil && t.Work.Commit != a.pull.BranchTip)) {
		a.endTask()
	}
	if a.pull.State == pr.Merged && a.stored != nil {
		a.followBranch()
		a.readMail()
	}
}

func isCommand(body string) bool {
	return !strings.HasPrefix(body, evidence.MarkerPrefix) && evidence.HasCommand(body)
}

// takeResults notes the plain results of this tick's effects. Those of a request, a fix and a merge are taken with their subjects.
func (a *advancer) takeResults() {
	for _, result := range a.facts.allResults() {
		key, failure := result.effect.Key(), result.Failure
		switch e := result.effect.(type) {
		case Tell:
			if result.Setup == "" && failure == nil {
				a.markDelivered(key)
			}
		case RequestReview:
			if strings.HasPrefix(key, requesterPrefix) && (failure == nil || !passing(failure)) {
				a.markDelivered(key)
			}
		case DeleteRef:
			a.state.SpentRefs = slices.DeleteFunc(a.state.SpentRefs, func(w state.Work) bool { return w.Ref == e.Ref && (failure == nil || !passing(failure)) })
		case ResolveThreads:
			a.head.CannotResolve = a.head.CannotResolve || (failure != nil && !passing(failure))
		case Dequeue:
			if failure == nil && key == a.dequeueKey() {
				endOrder(&a.head.Landing)
			}
		case Rearm:
			if failure != nil && passing(failure) && a.state.RearmedFor.Equal(e.WakeAt) {
				a.state.RearmedFor = time.Time{}
			}
		case Rerun:
			if failure != nil && passing(failure) {
				a.head.Reruns = slices.DeleteFunc(a.head.Reruns, func(each string) bool { return each == key })
			}
		}
		if failure != nil {
			// A refusal is known, so it is not one of the tries of unknown fate.
			a.forget(key)
		}
	}
	for _, intent := range slices.Clone(a.state.Intents) {
		if a.isPost(intent.Key) {
			a.markDelivered(intent.Key)
		}
	}
}

// isPost reports whether a key is that of a top-level post that was made.
func (a *advancer) isPost(key string) bool {
	if post, ok := a.facts.results[key].effect.(Post); ok && a.facts.succeeded(key) && post.Messages[0].Marker.Key == key {
		return true
	}
	for marker := range a.record.Posted {
		if marker.Key == key {
			return true
		}
	}
	return false
}

func (a *advancer) markDelivered(key string) {
	a.forget(key)
	a.state.Delivered = including(a.state.Delivered, key, keptKeys)
}

func (a *advancer) forget(key string) {
	a.state.Intents = slices.DeleteFunc(a.state.Intents, func(each state.Intent) bool { return each.Key == key })
}

// damage returns why there is no state, unless it was never there or simply deleted. Deleting broken state does not mend it.
func (a *advancer) damage() *state.Damage {
	if a.facts.Damage != nil {
		return a.facts.Damage
	}
	var last time.Time
	for marker, post := range a.record.Posted {
		if marker.Kind == evidence.NoticePost && strings.HasPrefix(marker.Key, string(StateError)) {
			last = pr.Later(last, post.At)
		}
	}
	if last.IsZero() {
		return nil
	}
	return &state.Damage{Reason: "it was deleted after it was found broken", At: last}
}

// followHead starts a new epoch when the head or the base has changed, even if it has since changed back.
func (a *advancer) followHead() {
	p, old, moved := a.pull, *a.head, a.record.MovedAt
	if old.SHA == p.Head && old.Base == p.Base && !moved.After(old.SeenAt) {
		return
	}
	void := pr.Later(moved, old.VoidUntil)
	if old.Base != "" && old.Base != p.Base && p.LastEvent(pr.BaseChanged).Before(old.SeenAt) {
		// GitHub retargeted it without an event that we read.
		void = a.now
	}
	// A commit's first check can be older than its push, if it was on another branch before.
	notBefore := old.SeenAt
	if !old.LastCommandAt.IsZero() {
		notBefore = pr.Later(notBefore, old.LastCommandAt.Add(time.Second))
	}
	for name, asked := range old.Reviews {
		if asked.Request != nil && a.policy.Carries() {
			put(&a.state.Seen.AskedOn, name, old.SHA)
		}
	}
	*a.head = state.Head{Epoch: old.Epoch + 1, SHA: p.Head, Previous: old.SHA, Base: p.Base, SeenAt: pr.Later(a.now, moved), NotBefore: notBefore, VoidUntil: void}
	a.head.LeftRunning = old.LeftRunning
	for name, began := range old.Running {
		put(&a.head.LeftRunning, name, began)
	}
	if old.SHA == p.Head {
		a.head.Leftover, a.head.Answered = old.Leftover, old.Answered
	}
	a.carryTask()
}

// checkTriggers breaks the state if a trigger that it records is gone.
func (a *advancer) checkTriggers() {
	for _, name := range slices.Sorted(maps.Keys(a.head.Reviews)) {
		r := a.head.Reviews[name].Request
		if r == nil || r.Comment == 0 || a.state.Broken != nil {
			continue
		}
		i := slices.IndexFunc(a.pull.Comments, func(c pr.Comment) bool { return c.ID == r.Comment })
		asks := func(e *evidence.Event) bool { return e.Kind == evidence.Request && e.At.Comment == r.Comment }
		if i < 0 || (!a.pull.Comments[i].EditedAt.IsZero() && !slices.ContainsFunc(a.record.Events, asks)) {
			a.state.Broken = &state.Damage{Reason: "the comment that asked for the review was deleted or rewritten", At: r.At}
		}
	}
}

// followConflict keeps a conflict that was seen on this head while GitHub works it out again.
func (a *advancer) followConflict() {
	p := a.pull
	a.head.Conflict = p.Mergeable == pr.Conflicting || p.MergeState == pr.Dirty || (a.head.Conflict && p.Mergeable != pr.NoConflict)
}

// noteCI runs CI's clock while CI is what holds the loop. A re-run gets the full time again, and so does what follows the checks that timed out.
func (a *advancer) noteCI() {
	h, ci := a.head, &a.verdict.CI
	red := len(ci.In(pr.Failed, pr.ActionRequired)) > 0
	movedOn := slices.ContainsFunc(h.Notices, func(n state.Notice) bool {
		return n.Outcome == CITimeout && n.At.After(h.CISince) && !namesAny(n, a.unfinishedRuns())
	})
	switch {
	case a.state.Broken != nil:
	case a.state.PausedBy != "" || h.Conflict:
		h.CISince = time.Time{}
	case ci.Green():
		a.forgetTimeouts()
		h.CISince, h.Red, a.state.CIAttempts, a.state.BaseMerged = time.Time{}, false, nil, false
	case h.CISince.IsZero() || (!red && (h.Red || movedOn)):
		h.CISince, h.Red = a.now, red
	default:
		h.Red = red
	}
	for _, key := range slices.Sorted(maps.Keys(a.facts.Readable)) {
		if !a.facts.Readable[key] {
			h.Unreadable = including(h.Unreadable, key, keptKeys)
		}
	}
}

// intend stores what a step is about to begin.
func (a *advancer) intend(step Step) {
	if step.intent != nil {
		a.forget(step.intent.Key)
		a.state.Intents = newest(append(a.state.Intents, *step.intent), keptIntents)
	}
	if step.task != nil {
		a.beginTask(step.task)
	}
	if ask := step.asking; ask != nil && a.reviewerState(ask.reviewer).Asking == nil {
		a.reviewerState(ask.reviewer).Asking = &state.Asking{Key: step.effect.Key(), Epoch: a.head.Epoch, Purpose: ask.purpose, At: a.now, After: a.newestComment()}
	}
	switch e := step.effect.(type) {
	case Offer:
		a.state.Task.Offered = true
	case Rerun:
		a.head.Reruns = including(a.head.Reruns, e.Key(), keptKeys)
	case UpdateBranch:
		a.state.BaseMerged = true
	case Merge:
		if a.head.Landing.At.IsZero() {
			a.head.Landing.At = a.now
		}
	case Rearm:
		a.state.RearmedFor = e.WakeAt
	}
	if step.turn != Nobody || step.effect == nil {
		switch {
		case step.interrupts:
			a.head.Interruption = a.running(a.head.Interruption, step.clock)
		case step.effect != nil:
			// This may be the very write that keeps failing.
			a.head.Wait = a.running(a.head.Wait, step.clock)
		default:
			a.head.Wait, a.head.Interruption = a.running(a.head.Wait, step.clock), state.Clock{}
		}
		if !step.turn.isMachine() || step.outcome == Merging {
			a.head.PersonWait = a.running(a.head.PersonWait, step.clock)
		}
		if !step.turn.isMachine() && a.policy.RemindAfter > 0 {
			a.head.Waiter = a.running(a.head.Waiter, waiterOf(&step))
		}
	}
	a.noteNotice(step)
}

// running returns a clock that goes on if it is still of the same thing, and else starts again.
func (a *advancer) running(clock state.Clock, of string) state.Clock {
	if of == "" {
		return state.Clock{}
	}
	return state.Clock{Of: of, Since: a.since(clock, of)}
}

func (a *advancer) newestComment() (id int64) {
	for _, c := range a.pull.Comments {
		id = max(id, c.ID)
	}
	return id
}

func (a *advancer) log(outcome Outcome) {
	s, head := a.state, a.pull.Head.Short()
	if n := len(s.Log); n == 0 || s.Log[n-1].Outcome != outcome || s.Log[n-1].Head != head {
		s.Log = newest(append(s.Log, state.Change{At: a.now, Outcome: outcome, Head: head}), keptLog)
	}
}
