package loop

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// dropRetired removes the findings that everyone who asked for them has since approved.
func (d *decider) dropRetired() {
	approvals := map[pr.Account][]*response{}
	d.findings = slices.DeleteFunc(d.findings, func(f *Finding) bool {
		for who, at := range f.claims {
			if _, ok := approvals[who]; !ok {
				approvals[who] = d.approvalsBy(who)
			}
			claim := *f
			claim.By, claim.at = who, at
			if slices.ContainsFunc(approvals[who], func(r *response) bool { return d.retires(r, &claim) }) {
				delete(f.claims, who)
				if len(f.claims) == 0 {
					return true
				}
			}
		}
		return false
	})
}

func (d *decider) retires(r *response, f *Finding) bool {
	// Only a preset's verdict moves with an edit: a typo mended in an old "LGTM" retires nothing.
	after := r.At.After(f.at) || (d.read(r).Verdict && r.when().After(f.at))
	after = after || (r.At.Equal(f.at) && f.thread == nil && r.surface == review.OnComment && r.ID > f.post)
	return after && (r.ID != f.post || f.thread != nil) && !d.predates(r, f) && d.covers(r, f)
}

// covers reports whether an approval speaks of a finding. A bot's verdict may be on what is new
// only; or it may be one more trace of the very review that raised the finding, such as an edited summary.
func (d *decider) covers(approval *response, f *Finding) bool {
	reviewer := d.reviewerOf(f.By)
	switch {
	case approval.formal == pr.Approved || reviewer == nil || reviewer.Preset == nil:
		return true
	case review.OnlyNew(approval.Body):
		return f.contested()
	case f.thread != nil && ((!approval.check && approval.At.After(f.at)) || (!f.onHead && !f.thread.Commit.NamedBy(d.read(approval).Commit))):
		return true
	}
	between := func(at time.Time) bool { return !at.Before(f.at) && !at.After(approval.when()) }
	return (f.thread == nil && !f.onHead) ||
		slices.ContainsFunc(d.conversation().triggers, func(p pr.Post) bool { return between(p.At) && d.trusts(p) }) ||
		slices.ContainsFunc(d.pull.Events, func(e pr.Event) bool { return e.Kind == pr.ReviewRequested && between(e.At) })
}

// predates reports whether an approval, although it came after a finding, is of code from before it.
func (d *decider) predates(approval *response, f *Finding) bool {
	if !d.namesOther(approval) {
		return false
	} else if f.onHead || f.thread == nil {
		return f.onHead
	}
	named := cmp.Or(d.read(approval).Commit, string(approval.commit))
	place := func(commit string) int {
		return slices.IndexFunc(d.state.Log, func(c Change) bool { return strings.HasPrefix(commit, c.Head) })
	}
	if place(named) < 0 {
		// A person may have approved a head that no tick saw.
		return approval.formal != pr.Approved && !f.thread.Commit.NamedBy(named)
	}
	return place(named) < place(string(f.thread.Commit))
}

func (d *decider) approvalsBy(who pr.Account) []*response {
	if who.Login == "" {
		return nil
	}
	said := d.conversation().byAuthor[who]
	if reviewer := d.reviewerOf(who); reviewer != nil {
		said = slices.Concat(said, d.checkSigns(reviewer))
	}
	return slices.DeleteFunc(slices.Clone(said), func(r *response) bool { return !d.approves(r) })
}

// Dismissal is a maintainer's word that a finding does not apply, wherever it is raised again.
type Dismissal struct {
	ID    string    `json:"id"`
	Print string    `json:"print"`
	At    time.Time `json:"at"`
}

// markDismissed applies each dismissal to its finding, to twins in the same place, and to the same words raised later.
// What someone else has since added to that thread is not dismissed.
func (d *decider) markDismissed() {
	const near = 3
	for _, dismissal := range d.state.Dismissals {
		var meant *Finding
		if i := slices.IndexFunc(d.findings, func(f *Finding) bool { return f.ID == dismissal.ID }); i >= 0 {
			meant = d.findings[i]
		}
		for _, f := range d.findings {
			joined := false
			for who, at := range f.claims {
				joined = joined || (who != f.By && at.After(dismissal.At))
			}
			beside := meant != nil && meant.Path == f.Path && max(f.Line-meant.Line, meant.Line-f.Line) <= near
			f.Dismissed = f.Dismissed || (!joined && (f == meant ||
				((beside || f.at.After(dismissal.At)) && f.fingerprint() == dismissal.Print) ||
				(beside && review.Same(meant.Finding, f.Finding))))
		}
	}
}
