package verdict

import (
	"slices"
	"strings"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
)

// Orders are the maintainers' commands that are in force. One whose comment is deleted, or whose author has lost
// access, is no longer in the record, and so no longer here.
type Orders struct {
	Pause, Merge, AcceptNits *evidence.Event
	// ResumedAt is when the last pause ended.
	ResumedAt time.Time
	// Waivers are by the reviewer's name.
	Waivers    map[string]*evidence.Event
	Dismissals []*evidence.Event
	// Lapsed are those that may have been meant for an earlier head or base, and TakenBack those that their author's words undo.
	Lapsed, TakenBack []*evidence.Event
}

func (j *judge) orders() Orders {
	orders := Orders{Waivers: map[string]*evidence.Event{}}
	for _, e := range j.events {
		if e.Kind != evidence.Order || e.Command.Denied {
			continue
		}
		since := j.record.HeadSince
		afterMove := e.At.At.After(j.floor) && !j.wasIdle(e)
		onHead := afterMove && !since.IsZero() && !e.At.At.Before(since) && !e.At.At.Before(j.memory.NotBefore)
		switch c := e.Command; {
		case c.Verb == evidence.Pause:
			orders.Pause = e
		case c.Verb == evidence.Resume && j.toldIdle(e):
		case c.Verb == evidence.Resume && orders.Pause != nil:
			orders.Pause, orders.ResumedAt = nil, e.At.At
		case c.Verb == evidence.Dismiss && c.Reason != "":
			orders.Dismissals = append(orders.Dismissals, e)
		case c.Verb == evidence.Merge && !j.pull.Head.NamedBy(c.Subject):
		case j.isTakenBack(e):
			orders.TakenBack = append(orders.TakenBack, e)
		case c.Verb == evidence.Merge && afterMove && !e.At.At.Before(j.memory.NotBefore):
			orders.Merge = e
		case c.Verb == evidence.AcceptConcerns && onHead:
			orders.AcceptNits = e
		case c.Verb == evidence.Waive && onHead:
			if r := ReviewerCalled(j.policy, c.Subject); r != nil {
				orders.Waivers[r.Name] = e
			}
		case c.Verb == evidence.Merge, c.Verb == evidence.AcceptConcerns, c.Verb == evidence.Waive:
			orders.Lapsed = append(orders.Lapsed, e)
		}
	}
	if j.policy.Nits != policy.AskNits {
		orders.AcceptNits = nil
	}
	return orders
}

// isTakenBack reports whether its author's words undo a command. One to merge falls as a formal approval does.
// A waiver or an acceptance approves nothing and is often given with a complaint, so it takes a hold or a retraction.
func (j *judge) isTakenBack(order *evidence.Event) bool {
	said := j.byAuthor[order.By]
	if verb := order.Command.Verb; verb != evidence.Waive && verb != evidence.AcceptConcerns {
		return verb == evidence.Merge && j.fateOf(order, said) != stands
	}
	return slices.ContainsFunc(said, func(e *evidence.Event) bool {
		return (e.Kind == evidence.Hold || (e.Reading != nil && e.Reading.Tone.Retracts)) && j.effectOf(e, order) == retracted
	})
}

// wasIdle reports whether a command may have been given while it could do nothing: on a draft, or a pull request that was closed or left out.
func (j *judge) wasIdle(order *evidence.Event) bool {
	return j.toldIdle(order) || order.At.At.Before(j.pull.LastEvent(pr.ReadyForReview, pr.Reopened))
}

// toldIdle reports whether we have answered that a command does nothing.
func (j *judge) toldIdle(order *evidence.Event) bool {
	_, told := j.record.Posted[order.Command.IdleMarker()]
	return told
}

// ReviewerCalled returns the reviewer that a maintainer means by a word, or nil. A final reviewer cannot be waived.
func ReviewerCalled(settings *policy.Policy, word string) *policy.Reviewer {
	bare := func(name string) string { return pr.ParseAccount(strings.Trim(name, "@\u200b")).Login }
	for i, r := range settings.Reviewers {
		final := slices.ContainsFunc(settings.FinalReviewers, func(other policy.Reviewer) bool { return other.Name == r.Name })
		if !final && slices.ContainsFunc(append([]string{r.Name}, r.Logins...), func(name string) bool { return strings.EqualFold(bare(name), bare(word)) }) {
			return &settings.Reviewers[i]
		}
	}
	return nil
}
