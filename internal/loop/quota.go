package loop

import (
	"maps"
	"slices"
	"time"

	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// defaultOutage is how long an outage lasts when its notice states no time.
const defaultOutage = time.Hour

const day = 24 * time.Hour

// Shared is what the pull requests of one repository must agree on. Its JSON is a stored format.
type Shared struct {
	Version int             `json:"version"`
	Holds   map[string]Hold `json:"holds,omitempty"`
	// Spent holds the requests of the last day, while daily-reviews is set.
	Spent []Spent `json:"spent,omitempty"`
}

// Hold keeps every pull request from asking one reviewer.
type Hold struct {
	Until time.Time `json:"until"`
	// Probe is the pull request that tries first, and ProbeUntil when another may take its place.
	Probe      int       `json:"probe,omitempty"`
	ProbeUntil time.Time `json:"probe_until,omitzero"`
}

// Spent is one request, counted before it is made.
type Spent struct {
	Key string    `json:"key"`
	At  time.Time `json:"at"`
}

// shared gives a copy of the record to change.
func (d *decider) shared() Shared {
	record := *d.facts.Shared
	record.Version, record.Holds = max(record.Version, Version), maps.Clone(record.Holds)
	record.Spent = slices.DeleteFunc(slices.Clone(record.Spent), func(s Spent) bool { return d.now.Sub(s.At) >= day })
	return record
}

// share writes the record. It gives nil when that is refused: each pull request then keeps its own hold.
func (d *decider) share(v *ruling, record Shared) *ruling {
	const key = "share"
	switch {
	case record.Version > Version:
		return d.needsSetup("Run a later release of reviewloop: a newer one wrote this repository's record of reviews.")
	case d.failure(key) == nil:
		return v.doing(Share{key, record})
	case d.policy.DailyReviews > 0:
		return d.refused("the count of `daily-reviews`", d.failure(key))
	}
	d.note("Without `contents: write`, other pull requests do not learn of a reviewer's quota.")
	return nil
}

// ration holds a request while the reviewer's quota or the repository's is spent, and counts it otherwise.
func (d *decider) ration(s *seat, key string) *ruling {
	if d.now.Before(s.record.HeldUntil) {
		return d.quotaSpent(s)
	}
	if d.policy.DailyReviews == 0 && (s.human() || s.Route == ByChannel) {
		return nil
	}
	if d.facts.Shared == nil {
		return d.need(Need{Topic: NeedShared})
	}
	record := d.shared()
	changed := false
	switch hold, held := record.Holds[s.Name]; {
	case !held || s.turn.Again:
	case d.now.Before(hold.Until):
		s.record.HeldUntil = hold.Until
		return d.quotaSpent(s)
	case !d.now.Before(hold.ProbeUntil):
		record.Holds[s.Name], changed = Hold{hold.Until, d.pull.Number, d.now.Add(s.Timeout)}, true
		s.record.Probing = true
	case hold.Probe != d.pull.Number:
		return going(ReviewerUnavailable, "Waiting while #%d tries whether the quota of %s has returned.", hold.Probe, s.title()).by(hold.ProbeUntil)
	}
	if limit := d.policy.DailyReviews; limit > 0 && !slices.ContainsFunc(record.Spent, func(s Spent) bool { return s.Key == key }) {
		if over := len(record.Spent) - limit; over >= 0 {
			return going(WaitingReview, "The repository has used its %s for the day (`daily-reviews`), so the request for %s waits.",
				words.Count(limit, "review"), d.short()).by(record.Spent[over].At.Add(day))
		}
		record.Spent, changed = append(record.Spent, Spent{key, d.now}), true
	}
	if !changed {
		return nil
	}
	return d.share(going(WaitingReview, "Asking %s to review %s.", s.title(), d.short()), record)
}

func (d *decider) quotaSpent(s *seat) *ruling {
	return going(ReviewerUnavailable, "The quota of %s is spent; it is asked at %s.", s.title(), Clock(s.record.HeldUntil)).by(s.record.HeldUntil)
}

// returnsAt is when a reviewer that gave an outage notice is worth asking again.
func (d *decider) returnsAt(notice *response) time.Time {
	switch outage := d.read(notice).Outage; {
	case outage.Until.After(notice.when()):
		return outage.Until
	case outage.Wait > 0:
		return notice.when().Add(outage.Wait)
	}
	return notice.when().Add(defaultOutage)
}

// dueAfterOutage asks once more when the outage should be over. A second one on this head is for a person.
func (d *decider) dueAfterOutage(s *seat) Reason {
	kind, at := d.read(s.basis).Outage.Kind, d.returnsAt(s.basis)
	switch {
	case kind == review.Retired:
		s.held = d.stop(ReviewerUnavailable, "Choose another `reviewer`: %s says that it has been retired.", s.title()).about(s.Name)
	case s.turn.Asked[AfterOutage] > 0 || kind == review.Declined:
		s.held = d.stop(ReviewerUnavailable, "Read why %s cannot review %s, then comment `/reviewloop retry` or `/reviewloop waive %s`.", s.title(), d.short(), s.Name).about(s.Name)
	case d.now.Before(at):
		s.held = going(ReviewerUnavailable, "%s cannot review just now; it is asked once more at %s.", capital(s.title()), Clock(at)).by(at)
	case s.turn.Request == nil:
		return First
	default:
		return AfterOutage
	}
	return ""
}

func capital(text string) string {
	if text[0] == 't' {
		return "T" + text[1:]
	}
	return text
}

// shareQuota tells the other pull requests that a reviewer's quota is spent, or that it has returned.
func (d *decider) shareQuota(s *seat) *ruling {
	var until time.Time
	if s.stance == Down && d.read(s.basis).Outage.Kind == review.Quota {
		until = d.returnsAt(s.basis)
	}
	spent := until.After(d.now) && until.After(s.record.HeldUntil)
	returned := s.record.Probing && s.basis != nil && s.stance != Down && s.stance != AtWork
	if !spent && !returned {
		return nil
	}
	if d.facts.Shared == nil {
		return d.need(Need{Topic: NeedShared})
	}
	record := d.shared()
	var v *ruling
	switch hold, held := record.Holds[s.Name]; {
	case spent && hold.Until.Before(until):
		put(&record.Holds, s.Name, Hold{Until: until})
		v = d.share(going(ReviewerUnavailable, "The quota of %s is spent.", s.title()), record)
	case returned && held && !hold.Until.After(s.basis.when()):
		delete(record.Holds, s.Name)
		v = d.share(going(WaitingReview, "The quota of %s has returned.", s.title()), record)
	}
	if v == nil {
		s.record.HeldUntil, s.record.Probing = until, false
	}
	return v
}

// passOn publishes what others must learn from the reviewers' answers.
func (d *decider) passOn() *ruling {
	for _, s := range d.reviewers() {
		publish := d.shareQuota
		if s.Route == ByChannel {
			publish = d.publishAnswer
		}
		if v := publish(s); v != nil {
			return v
		}
	}
	return d.holds("There is no new quota notice, and no review from outside GitHub to show.")
}
