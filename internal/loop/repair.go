package loop

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
)

func (d *decider) noConflict() *ruling {
	p := d.pull
	// While GitHub works it out again, a conflict that we have seen on this head still stands.
	d.head.Conflict = p.Mergeable == pr.Conflicting || p.MergeState == pr.Dirty || (d.head.Conflict && p.Mergeable != pr.NoConflict)
	if !d.head.Conflict {
		d.dropTask(CauseConflict)
		return d.holds("GitHub reports none.")
	}
	d.head.Unsettled = never
	v := d.mendConflict()
	v.askMergeability = p.Mergeable != pr.Conflicting
	return v
}

func (d *decider) mendConflict() *ruling {
	if wait := d.awaitTask(); wait != nil {
		return wait
	}
	if d.head.Stop != nil {
		return d.stopped(d.head.Stop)
	}
	if v := d.bringIn(CauseConflict); v != nil {
		return v
	}
	misses := d.misses(CauseConflict)
	fixer, _ := d.chooseFixer(CauseConflict, nil)
	switch {
	case len(misses) >= maxAttempts:
		return d.stop(ConflictUnresolved, "Merge %s into the branch by hand: %d attempts failed, the last because %s.", code(d.pull.Base), len(misses), Quoted(misses[len(misses)-1].Reason))
	case fixer == nil:
		return d.stop(ConflictUnresolved, "Merge %s into the branch and resolve the conflict on %s%s.", code(d.pull.Base), d.short(), d.whyNoFixer()).silently()
	}
	v := d.assign(fixer, d.newTask(CauseConflict, fixer.Method, nil, nil))
	if v.outcome == BudgetExhausted && len(misses) > 0 {
		return d.stop(ConflictUnresolved, "Merge %s into the branch by hand: no round is left, and the last attempt failed because %s.", code(d.pull.Base), Quoted(misses[len(misses)-1].Reason))
	}
	return v
}

// bringIn merges the base where git can. It gives nil if that is known not to work.
func (d *decider) bringIn(cause Cause) *ruling {
	if len(d.policy.Fixers) == 0 || d.head.Unmerged == d.pull.BaseTip || d.state.Rounds >= d.policy.MaxRounds || d.cannotPush() != "" {
		return nil
	}
	return d.assign(&Fixer{Method: BringIn}, d.newTask(cause, BringIn, nil, nil))
}

// mendCI tries the cheap remedies for red CI before it pays a fixer.
func (d *decider) mendCI(failed []pr.Check, deadline time.Time) *ruling {
	if wait := d.awaitTask(); wait != nil {
		return wait
	}
	if v := d.rerun(failed, deadline); v != nil {
		return v
	}
	if d.head.Stop != nil {
		return d.stopped(d.head.Stop)
	}
	fixer, _ := d.chooseFixer(CauseCI, nil)
	if fixer == nil {
		return d.leaveRed(failed, deadline, d.whyNoFixer())
	}
	if worn := slices.DeleteFunc(names(failed), func(name string) bool { return d.state.CIAttempts[name] < maxAttempts }); len(worn) > 0 {
		return d.stop(CIUnresolved, "Mend %s by hand: it still fails on %s after %d attempts.", list(worn), d.short(), maxAttempts)
	}
	base := d.facts.Base
	if base == nil {
		return d.need(Need{Topic: NeedBase})
	}
	onBase := newestChecks(base.Checks, nil)
	ours := slices.DeleteFunc(slices.Clone(failed), func(c pr.Check) bool {
		return slices.ContainsFunc(onBase, func(b pr.Check) bool { return b.Name == c.Name && b.State == pr.Failed })
	})
	if len(ours) == 0 {
		return d.leaveRed(failed, deadline, ", which is red on the base "+code(d.pull.Base)+" too, so no fixer is paid")
	}
	if base.Behind && !d.state.BroughtIn {
		if v := d.bringIn(CauseCI); v != nil {
			return v
		}
	}
	return d.assign(fixer, d.newTask(CauseCI, fixer.Method, nil, names(ours)))
}

func (d *decider) leaveRed(failed []pr.Check, deadline time.Time, why string) *ruling {
	if d.now.Before(deadline) {
		return going(WaitingFix, "The author is to mend %s, which failed on %s%s.", list(names(failed)), d.short(), why).by(deadline)
	}
	v := d.stop(CIUnresolved, "Mend %s, which failed on %s%s; the loop goes on once CI is green.", list(names(failed)), d.short(), why)
	if len(d.misses(CauseCI)) == 0 {
		v.silently()
	}
	return v
}

// rerun starts failed jobs again while ci-reruns allows. A re-run is seen by its jobs getting new IDs.
func (d *decider) rerun(failed []pr.Check, deadline time.Time) *ruling {
	for _, run := range d.pull.Runs {
		var last int64
		for _, check := range failed {
			if check.Run == run.ID {
				last = max(last, check.ID)
			}
		}
		prefix := "rerun-" + strconv.FormatInt(run.ID, 10) + "-"
		key := prefix + strconv.FormatInt(last, 10)
		begun := slices.Contains(d.head.Reruns, key)
		spent := len(slices.DeleteFunc(slices.Clone(d.head.Reruns), func(k string) bool { return !strings.HasPrefix(k, prefix) }))
		if last == 0 || (!begun && spent >= d.policy.CIReruns) {
			continue
		}
		v := going(WaitingCI, "Running the failed jobs of %s on %s again.", code(run.Workflow), d.short()).by(deadline)
		switch failure := d.failure(key); {
		case run.State == pr.Running && d.now.Before(deadline):
			return going(WaitingCI, "Waiting for %s to end on %s, to run its failed jobs again.", code(run.Workflow), d.short()).by(deadline)
		case run.State == pr.Running:
			continue
		case failure != nil:
			d.note("The failed jobs were not run again (" + Quoted(failure.Reason) + "); `ci-reruns` takes `actions: write`.")
			// It stays counted, but is no longer awaited.
			d.forget(key)
			continue
		case begun && d.intent(key).Tries == 0:
			continue
		case !begun:
			d.head.Reruns = append(d.head.Reruns, key)
		}
		return d.deliver(v, "the re-run", Rerun{ID(key), run.ID})
	}
	return nil
}
