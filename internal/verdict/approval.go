package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
)

// Approval is the proof that one head may merge. Its zero value is for no head, so GitHub refuses whatever is built on it.
type Approval struct {
	head     pr.SHA
	signoffs []Signoff
	forced   *evidence.Event
}

// Signoff is one reviewer's part in an approval.
type Signoff struct {
	Reviewer string
	// Event is the approval. It is nil where the reviewer's silence stands in for one.
	Event *evidence.Event
	// CarriedFrom is the earlier head that it was given for, if it was.
	CarriedFrom pr.SHA
}

// Head returns the commit that is approved.
func (a Approval) Head() pr.SHA { return a.head }

// Signoffs returns what it rests on. There are none under `reviewer: none`.
func (a Approval) Signoffs() []Signoff { return a.signoffs }

// Forced returns the merge command that stands in for the reviewers, or nil.
func (a Approval) Forced() *evidence.Event { return a.forced }

// Quiet reports whether it rests on someone's silence.
func (a Approval) Quiet() bool {
	return a.forced == nil && slices.ContainsFunc(a.signoffs, func(signoff Signoff) bool { return signoff.Event == nil })
}

// Blocked reports whether a finding or a change request holds the approval.
func (v *Verdict) Blocked() bool { return len(v.ChangeRequests) > 0 || v.Any((*Finding).Blocks) }

// Reviewed reports whether the review has passed, whatever CI and the nits say.
func (v *Verdict) Reviewed() bool {
	return !v.Blocked() && v.Breach == nil && (v.Orders.Merge != nil || (v.Quorum && len(v.Lacking) == 0))
}

// OpenNits returns the nits that are neither closed, answered, deferred nor accepted.
func (v *Verdict) OpenNits() []*Finding {
	accepting := v.Orders.AcceptNits
	return v.Where(func(f *Finding) bool { return f.IsOpenNit() && (accepting == nil || f.Raised.After(accepting)) })
}

// approve is the only place that makes an Approval.
func (j *judge) approve(v *Verdict) *Approval {
	ready := j.pull.State == pr.Open && !j.pull.Draft && v.Orders.Pause == nil && !j.memory.Paused && j.policy.BrokenSettings == "" && v.UnreadTeam == ""
	tested := !v.Conflict && v.CI.Green() && len(v.CI.Expected) == 0 && len(v.CI.AfterReview) == 0
	if !ready || !tested || !v.Reviewed() || len(v.OpenNits()) > 0 || len(j.Missing)+len(j.record.Lookups.Missing) > 0 {
		return nil
	}
	a := &Approval{head: j.pull.Head, forced: v.Orders.Merge}
	someApprove := slices.ContainsFunc(v.Standings, func(s *Standing) bool { return s.Stance == Approving && !s.Final })
	for _, s := range v.Standings {
		switch {
		case s.Stance == Approving:
			a.signoffs = append(a.signoffs, Signoff{s.Name, s.Basis, s.CarriedFrom})
		case s.Stance == Quiet && (!someApprove || !j.policy.AnyQuorum):
			a.signoffs = append(a.signoffs, Signoff{Reviewer: s.Name})
		}
	}
	return a
}

// quorum reports whether enough reviewers are content. A waiver supplies no approval,
// and one's silence does not speak for another who is at work or down.
func (j *judge) quorum(v *Verdict) bool {
	var approves, quiet, unheard, missing, excused bool
	for _, s := range v.Standings[:len(j.policy.Reviewers)] {
		approves, quiet = approves || s.Stance == Approving, quiet || s.Stance == Quiet
		unheard = unheard || s.Stance == AtWork || s.Stance == Down
		switch {
		case s.Stance == Approving, s.Stance == Quiet, s.Stance == Waived:
		case s.Optional && s.GaveUp:
			excused = true
		default:
			missing = true
		}
	}
	enough := approves || (quiet && !unheard && !excused)
	return len(j.policy.Reviewers) == 0 || (enough && (j.policy.AnyQuorum || !missing))
}

func (j *judge) lackingFinals(v *Verdict) [][]string {
	return slices.DeleteFunc(slices.Clone(j.record.Panel.Groups), func(group []string) bool {
		return slices.ContainsFunc(group, func(name string) bool {
			s := v.Standing(name)
			return s.Stance == Approving && !s.Basis.By.Is(j.pull.Author)
		})
	})
}

func (j *judge) unreadTeam() string {
	for _, reviewer := range j.record.Panel.All() {
		if team := reviewer.Target.Team; team != "" && j.Team(team).Problem != "" {
			return team
		}
	}
	return ""
}

// isForHead reports whether an approval is certainly of this head on this base.
func (j *judge) isForHead(e *evidence.Event) bool {
	return e.Commits.Are(j.pull.Head) && e.At.At.After(j.floor) && j.isOnThisBase(e)
}

// isOnThisBase reports whether an event came since the base was set. A check from before the opening was for another pull request.
func (j *judge) isOnThisBase(e *evidence.Event) bool {
	return e.At.At.After(j.pull.LastEvent(pr.BaseChanged)) && !e.At.At.Before(j.pull.CreatedAt)
}
