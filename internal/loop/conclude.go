package loop

import "reviewloop/internal/pr"

// conclude turns the ruling into a decision. When the rules want nothing
// done, the effect is whatever people have yet to be told.
func (d *decider) conclude(v *ruling) Decision {
	status := d.statusFor(v)
	if urgent := d.retract(v, status); urgent != nil {
		// What the rules wanted is decided again afterwards, so its intent must not be stored.
		v.effect, v.withheld = urgent, true
	} else if v.effect == nil {
		v = d.announce(v, status)
	}
	decision := Decision{
		Effect: v.effect, Outcome: v.outcome, Next: v.next, NeedsPerson: v.person,
		Until: v.until, WakeAt: v.wake, Status: status, AskMergeability: v.askMergeability, Steps: d.steps,
	}
	if d.live && !d.facts.Newer {
		decision.Evidence = d.evidence()
		d.log(v.outcome)
		d.renewCache()
		// Saving a fresh state over one that could not be read would hide the damage.
		if !v.withheld && (d.stored != nil || d.readable || d.facts.Damage == nil) {
			decision.State = d.state
		}
	}
	return decision
}

func (d *decider) statusFor(v *ruling) pr.StatusState {
	switch {
	case v.status != "":
		return v.status
	case v.outcome == Skipped, d.pull.State != pr.Open:
		return ""
	case v.outcome.Done():
		return pr.StatusSuccess
	case v.person:
		return pr.StatusFailure
	}
	return pr.StatusPending
}

// ownStatus is what our commit status shows now.
func (d *decider) ownStatus() pr.StatusState {
	for _, check := range d.pull.Checks {
		if check.IsStatus && check.Name == pr.StatusContext {
			switch check.State {
			case pr.Passed:
				return pr.StatusSuccess
			case pr.Failed:
				return pr.StatusFailure
			default:
				return pr.StatusPending
			}
		}
	}
	return ""
}

// retract takes back a success, and a merge that we queued, before anything else is done.
func (d *decider) retract(v *ruling, status pr.StatusState) Effect {
	switch key := d.statusKey(status); {
	case v.outcome == Skipped && d.pull.State == pr.Open && d.head.SHA == d.pull.Head:
		// It has been left out, so only the merge is ours to take back.
	case status == "" || status == pr.StatusSuccess:
		return nil
	case d.ownStatus() == pr.StatusSuccess && !d.tried(key):
		return SetStatus{ID(key), status}
	}
	switch key, landing := d.key("dequeue"), &d.head.Landing; {
	case landing.At.IsZero() || d.failure(key) != nil:
	case d.tried(key):
		landing.end()
	case d.pull.Queued:
		return Dequeue{ID(key)}
	}
	return nil
}

func (d *decider) statusKey(status pr.StatusState) string { return d.key("status-" + string(status)) }

// announce picks the next of: what commands are owed, the notice, and the commit status.
func (d *decider) announce(v *ruling, status pr.StatusState) *ruling {
	if effect := d.acknowledge(v); effect != nil {
		return v.doing(effect)
	}
	if v.notice != "" {
		notice := Message{Marker: Marker{KindNotice, v.notice}, Text: "**A person is needed: " + string(v.outcome) + ".** " + v.next}
		if wait := d.say(&ruling{}, "the notice", notice); wait != nil && wait.effect != nil {
			return v.doing(wait.effect)
		} else if wait != nil {
			v.wake = sooner(v.wake, wait.wake)
		}
	}
	shown := d.ownStatus()
	if status == "" || status == shown {
		return v
	}
	// Another pull request on this head may need it to stay worse.
	if status == pr.StatusSuccess || shown == pr.StatusFailure {
		if d.facts.Siblings == nil {
			d.need(Need{Topic: NeedSiblings})
			return v
		}
		status = WorseStatus(status, *d.facts.Siblings)
	}
	switch key := d.statusKey(status); {
	case status == shown:
		d.note("The commit status shows another pull request that has the same head.")
	case d.failure(key) != nil:
		return d.refused("the commit status", d.failure(key))
	case !d.tried(key):
		return v.doing(SetStatus{ID(key), status})
	}
	return v
}

func (d *decider) log(outcome Outcome) {
	s, head := d.state, d.pull.Head.Short()
	if n := len(s.Log); n == 0 || s.Log[n-1].Outcome != outcome || s.Log[n-1].Head != head {
		s.Log = newest(append(s.Log, Change{d.now, outcome, head}), keptLog)
	}
}
