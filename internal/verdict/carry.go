package verdict

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
)

// This file decides whether carry-approval takes an approval from an earlier head to this one.

// carried returns the earlier head from which carry-approval carries an approval to this one.
func (j *judge) carried(e *evidence.Event) (pr.SHA, bool) {
	from, carry := e.Commits.Oldest, j.policy.Carry
	switch {
	case !j.policy.Carries(), e.Source.Medium == evidence.InChannel, e.IsBareNits():
	case from == "" || !e.Commits.Are(from) || j.isForHead(e) || !j.isOnThisBase(e):
	case slices.ContainsFunc(j.byAuthor[e.By], func(later *evidence.Event) bool { return later.Kind == evidence.Object && later.After(e) }):
	case slices.ContainsFunc(j.record.Of(evidence.Order), func(order *evidence.Event) bool { return order.Command.Verb == evidence.Retry && order.After(e) }):
	case j.memory.VoidUntil.After(j.record.MovedAt) && !e.At.At.After(j.memory.VoidUntil):
	case carry == policy.CarryBaseUpdates && (!e.At.At.After(j.record.MovedAt) || !j.OnlyMergesSince(from)):
	default:
		return from, j.SameChange(from, j.pull.Head)
	}
	return "", false
}

// countedThen reports whether an approval of an earlier head counted on that head, and from when.
func (j *judge) countedThen(s *Standing, e, request *evidence.Event) (time.Time, bool) {
	asked := request != nil && request.Commits.Are(e.Commits.Oldest) && !request.At.At.Before(j.pull.LastEvent(pr.BaseChanged))
	contradicts := func(other *evidence.Event) bool {
		return (other.Kind == evidence.Outage && other.After(e)) || (other.Kind == evidence.Object && other.Commits.MayBe(e.Commits.Oldest))
	}
	beforeItsCheck := func(c pr.Commit) bool { return c.SHA == e.Commits.Oldest && !c.CheckedBy(e.At.At) }
	ofOtherCommit := func(other *evidence.Event) bool {
		return other.Formal && s.IsAnsweredBy(other.By) && other.After(request) && !other.Commits.MayBe(e.Commits.Oldest)
	}
	switch askedOn := j.memory.AskedOn[s.Name]; {
	case !e.Commits.Named && askedOn != "" && askedOn != e.Commits.Oldest:
	case e.Source.Medium == evidence.InReaction && slices.ContainsFunc(j.byAuthor[e.By], contradicts):
	case isFirm(e):
		return time.Time{}, asked || (s.Named() && (!e.Formal || !slices.ContainsFunc(j.pull.Commits, beforeItsCheck)))
	case asked && !slices.ContainsFunc(j.record.Of(evidence.Approve), ofOtherCommit):
		return request.At.At.Add(TextApprovalDelay), e.CameBy(request.At.At.Add(s.Timeout))
	}
	return time.Time{}, false
}
