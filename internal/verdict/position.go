package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/review"
)

// vote is an approval, and what has become of it.
type vote struct {
	*evidence.Event
	fate fate
}

// votesIn returns the approvals among one account's events.
func (j *judge) votesIn(said []*evidence.Event) []vote {
	var votes []vote
	for _, e := range said {
		if e.Kind != evidence.Approve {
			continue
		}
		if j.cameWithBlocker(e) {
			votes = append(votes, vote{e, retracted})
		} else {
			votes = append(votes, vote{e, max(j.fateOf(e, said), overtaken.when(e.BesideBlocker))})
		}
	}
	return votes
}

// stillStands reports whether an approval is still its author's position.
func (j *judge) stillStands(approval *evidence.Event) bool {
	return slices.Contains(j.votes[approval.By], vote{approval, stands})
}

// isQualified reports whether an approval names a fault, doubts or sets a condition, which may be an earlier finding or hold.
func isQualified(approval *evidence.Event) bool {
	switch said := approval.Reading; {
	case said == nil:
		return false
	case approval.By.Preset == nil:
		return said.HasReservations()
	default:
		return approval.Formal && (said.Reserves || (said.Verdict && said.Label == review.Feedback))
	}
}

// leavesPointsOpen reports whether an approval settles nothing that its author raised: it is qualified, or a person makes an exception in it.
func leavesPointsOpen(approval *evidence.Event) bool {
	return isQualified(approval) || (!approval.By.IsBot() && approval.Reading != nil && approval.Reading.Tone.Excepts)
}

// cameWithBlocker reports whether approval words are in a review that has a blocker, or had one that was deleted.
func (j *judge) cameWithBlocker(approval *evidence.Event) bool {
	if approval.Formal {
		return false
	}
	seen := j.memory.InlineCounts[approval.Source.SubmittedIn]
	lost := seen > 0 && j.pull.InlineCounts()[approval.Source.SubmittedIn] < seen
	return lost || slices.ContainsFunc(j.byAuthor[approval.By], func(e *evidence.Event) bool {
		return e.Kind == evidence.Raise && e.Finding.Severity == review.Blocker && e.CameWith(approval)
	})
}

// changeRequests returns each account's change request, if that is still its latest formal opinion.
func (j *judge) changeRequests() []*evidence.Event {
	var latest []*evidence.Event
	for _, e := range j.events {
		if e.Kind != evidence.Dismissed && !e.Formal {
			continue
		}
		// Deleted accounts share one Author, so none of them speaks for another.
		latest = slices.DeleteFunc(latest, func(old *evidence.Event) bool { return old.By.Is(e.By.Account) })
		if e.Kind == evidence.RequestChanges {
			latest = append(latest, e)
		}
	}
	return latest
}
