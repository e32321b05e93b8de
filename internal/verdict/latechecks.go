package verdict

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
)

// This file decides how long to wait for checks that have not appeared.

// noCIGrace is how long checks get to appear on a head when CI is optional.
const noCIGrace = 2 * time.Minute

// absentCI reports whether the head lacks checks that it needs, and when it will no longer need them.
func (j *judge) absentCI(ci *CI) (bool, time.Time) {
	if len(ci.Checks) > 0 || j.policy.RequireCI {
		return len(ci.Checks) == 0, time.Time{}
	}
	since := j.record.HeadSince
	if since.IsZero() {
		// Our own status, which this tick sets, starts the clock.
		since = j.pull.Now
	}
	ends := pr.Later(since, j.memory.FirstSeen).Add(noCIGrace)
	return j.pull.Now.Before(ends), ends
}

// expectedChecks names the checks that may be about to start: those of the previous
// head that have not reported on this one, and those that were skipped in a draft.
func (j *judge) expectedChecks() (names []string, until time.Time) {
	p := j.pull
	ready := p.LastEvent(pr.ReadyForReview)
	// A commit that was on another branch before has checks that are older than its push.
	afterPush, afterDraft := pr.Later(j.record.HeadSince, j.memory.FirstSeen).Add(evidence.LateCheckGrace), ready.Add(evidence.LateCheckGrace)
	if !p.Now.Before(pr.Later(afterPush, afterDraft)) {
		return nil, until
	}
	workflows := workflowsOf(p.Runs)
	// A run that began just before the draft's end skips its jobs again, so for those only a real run is a report.
	expect := func(key string, skipped bool) {
		name, _, _ := strings.Cut(key, "\n")
		ends := afterPush
		if skipped {
			ends = afterDraft
		}
		reported := slices.ContainsFunc(p.Checks, func(c pr.Check) bool {
			return c.Name == name && identify(c, workflows).String() == key && (!skipped || c.State != pr.Skipped)
		})
		if p.Now.Before(ends) && !reported && !slices.Contains(names, name) {
			names, until = append(names, name), pr.Later(until, ends)
		}
	}
	previous := []pr.SHA{j.record.PreviousHead, j.memory.PreviousHead}
	for _, earlier := range slices.Compact(slices.Concat(previous, []pr.SHA{j.record.DraftHead})) {
		if earlier == "" || earlier == p.Head {
			continue
		}
		for _, entry := range j.ChecksOn(earlier, j.countingChecks) {
			key, skipped := strings.CutSuffix(entry, wasSkipped)
			if skipped {
				expect(key, true)
			}
			// A skipped job has reported too, but a name that was never worked out does not recur.
			if slices.Contains(previous, earlier) && !strings.Contains(key, "${{") {
				expect(key, false)
			}
		}
	}
	g := newGate(j.policy, p.BaseRules, evidence.Checks{Checks: p.Checks, Runs: p.Runs})
	for _, check := range p.Checks {
		inDraft := check.State == pr.Skipped && !pr.Sooner(g.runs[check.Run].CreatedAt, pr.Later(check.StartedAt, check.CompletedAt)).After(ready)
		if check.State = pr.Passed; inDraft && g.roleOf(check) == holdsAll {
			expect(identify(check, workflows).String(), true)
		}
	}
	return names, until
}

// wasSkipped follows the key of a check that did not run.
const wasSkipped = "\nskipped"

// countingChecks returns the keys of an earlier head's checks that count, or would if they had run.
func (j *judge) countingChecks(on evidence.Checks) []string {
	g, workflows := newGate(j.policy, j.pull.BaseRules, on), workflowsOf(on.Runs)
	var keys []string
	for _, c := range Newest(on.Checks, on.Runs) {
		key := identify(c, workflows).String()
		if c.State == pr.Skipped {
			key, c.State = key+wasSkipped, pr.Passed
		}
		if g.roleOf(c) == holdsAll {
			keys = append(keys, key)
		}
	}
	return keys
}
