package loop

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

func (d *decider) inScope() *ruling {
	p := d.pull
	d.live = d.stored != nil
	switch why := d.policy.LeavesOut(p.Author, p.Labels); {
	case p.State == pr.Merged && d.live:
		return d.merged()
	case p.State != pr.Open:
		d.head.Unsettled = never
		return going(Skipped, "Nothing to do: the pull request is %s.", strings.ToLower(string(p.State)))
	case why != "":
		v := going(Skipped, "Nothing to do: the pull request is left out because %s.", why)
		if slices.Contains(p.BaseRules.Checks, pr.StatusContext) {
			v.status = pr.StatusSuccess
		}
		d.head.Unsettled = never
		return v
	case p.Draft:
		d.head.Unsettled = never
		return going(Skipped, "Mark the draft as ready for review to start the loop.")
	}
	d.live = true
	return d.holds("It is open, ready and not left out.")
}

func (d *decider) withinLimits() *ruling {
	if d.facts.TooLarge == "" {
		return d.holds("All of it was read.")
	}
	v := d.stop(TooLarge, "Review this pull request by hand, or split it: %s.", Quoted(d.facts.TooLarge))
	v.notice = string(TooLarge)
	if d.stored == nil && d.ownStatus() == pr.StatusFailure {
		// Our comments may be among those that were not read.
		v.silently().withheld = true
	}
	return v
}

func (d *decider) stateIsOurs() *ruling {
	if d.facts.Newer {
		v := d.stop(StateError, "Run the release of reviewloop that wrote this pull request's state, or a later one: this one is older and leaves it untouched.")
		v.notice = "NEWER_STATE"
		return v
	}
	d.readable = true
	if d.stored == nil {
		d.state.Broken = d.damage()
	}
	return d.holds("No later release has written it.")
}

func (d *decider) followHead() *ruling {
	d.trackHead()
	d.checkTriggers()
	return d.holds("The loop first saw " + d.short() + " on " + code(d.head.Base) + " at " + Clock(d.head.SeenAt) + ".")
}

// followCommands comes before stateHolds, since a retry is what clears a broken state.
func (d *decider) followCommands() *ruling {
	d.obeyCommands()
	return d.holds("The history holds " + words.Count(len(d.state.Obeyed), "command") + ".")
}

// stateHolds fails closed.
func (d *decider) stateHolds() *ruling {
	if broken := d.state.Broken; broken != nil {
		v := d.stop(StateError, "Comment `/reviewloop retry` to start afresh: the loop's state cannot be trusted because %s.", broken.Reason)
		v.notice = string(StateError) + "-" + digest(12, broken.At.UTC().String())
		return v
	}
	return d.holds("It is whole, and only we have written it.")
}

func (d *decider) followRequests() *ruling {
	d.trackRequests()
	passes := 0
	for _, turn := range d.head.Turns {
		passes += turn.Passes
	}
	return d.holds("This head has had " + words.Count(passes, "request") + ".")
}

// damage says why there is no state, unless it was never there or simply deleted.
// Deleting state that was found broken does not mend it.
func (d *decider) damage() *Damage {
	if d.facts.Damage != nil {
		return d.facts.Damage
	}
	for _, c := range slices.Backward(d.pull.Comments) {
		if m, ok := d.ours(c.Post); ok && m.Kind == KindNotice && strings.HasPrefix(m.Key, string(StateError)) {
			return &Damage{Reason: "it was deleted after it was found broken", At: c.At}
		}
	}
	return nil
}

// checkTriggers breaks the state if a trigger that it records is gone.
func (d *decider) checkTriggers() {
	for _, turn := range d.head.Turns {
		if turn.Request == nil || turn.Request.Comment == 0 || d.state.Broken != nil {
			continue
		}
		if c := d.comment(turn.Request.Comment); c == nil || (!c.EditedAt.IsZero() && !d.isTrigger(c.Body)) {
			d.state.Broken = &Damage{Reason: "the comment that asked for the review was deleted or rewritten", At: turn.Request.At}
		}
	}
}

func (d *decider) notPaused() *ruling {
	if d.state.PausedBy == "" {
		return d.holds("Nobody has paused it.")
	}
	d.head.Unsettled = never
	return d.park(going(Paused, "%s paused the loop; comment `/reviewloop resume` to go on.", code(d.state.PausedBy)))
}
