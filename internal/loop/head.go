package loop

import (
	"time"

	"reviewloop/internal/pr"
)

var never time.Time

// trackHead starts a new epoch when the head or the base has changed, even if it has since changed back.
func (d *decider) trackHead() {
	p, old := d.pull, *d.head
	moved := d.lastMove()
	if old.SHA == p.Head && old.Base == p.Base && !moved.After(old.SeenAt) {
		return
	}
	floor := later(moved, old.Floor)
	if old.Base != "" && old.Base != p.Base && !d.baseChangedSince(old.SeenAt) {
		// GitHub retargeted it without an event that we read.
		floor = d.now
	}
	*d.head = Head{
		Epoch:  old.Epoch + 1,
		SHA:    p.Head,
		Base:   p.Base,
		SeenAt: later(d.now, moved),
		Since:  later(later(sooner(d.now, d.firstCheck()), floor), old.SeenAt),
		Floor:  floor,
	}
	d.carryTask()
}

// lastMove is the time of the latest force-push or change of base.
func (d *decider) lastMove() time.Time {
	var last time.Time
	for _, e := range d.pull.Events {
		if e.Kind == pr.ForcePushed || e.Kind == pr.BaseChanged {
			last = later(last, e.At)
		}
	}
	return last
}

func (d *decider) baseChangedSince(t time.Time) bool {
	for _, e := range d.pull.Events {
		if e.Kind == pr.BaseChanged && !e.At.Before(t) {
			return true
		}
	}
	return false
}

// firstCheck is when CI began on this head. GitHub does not say when a commit
// was pushed, and the commit's own dates come from the client.
func (d *decider) firstCheck() time.Time {
	var first time.Time
	for _, run := range d.pull.Runs {
		first = sooner(first, run.CreatedAt)
	}
	for _, check := range d.pull.Checks {
		first = sooner(first, check.StartedAt)
	}
	return first
}
