package loop

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// pollPlan is the seconds between looks at an open request. The last repeats.
var pollPlan = []int{120, 60, 60, 30}

// quorum reports whether enough reviewers are satisfied. A waiver supplies no
// approval, and one's silence does not speak for another who is at work or down.
func (d *decider) quorum() bool {
	unheard := slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return s.stance == AtWork || s.stance == Down })
	some := slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return s.stance == Approving || (s.stance == GoneQuiet && !unheard) })
	missing := slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return !s.satisfied() && s.stance != Waived })
	return d.head.Forced != nil || (some && (d.policy.AnyQuorum || !missing))
}

// awaitReviewers waits for those at work, so that one round can fix what all of them find.
func (d *decider) awaitReviewers() *ruling {
	work := len(d.found((*Finding).needsFix)) > 0
	if d.quorum() && !work && len(d.found((*Finding).contested)) == 0 {
		return d.holds("The quorum needs nobody else.")
	}
	var waiting []*seat
	for _, s := range d.reviewers() {
		if s.outstanding() && s.turn.Request != nil {
			waiting = append(waiting, s)
		}
		// Without this reviewer the others cannot finish, so say so now.
		if s.held != nil && s.held.person && !d.policy.AnyQuorum && !work {
			return s.held
		}
	}
	if len(waiting) == 0 || d.state.Task != nil {
		return d.holds("No request is open.")
	}
	return d.waitFor(waiting)
}

func (d *decider) waitFor(seats []*seat) *ruling {
	var who []string
	var deadline, wake time.Time
	for _, s := range seats {
		request := s.turn.Request
		who = append(who, s.Name)
		deadline = sooner(deadline, request.Deadline)
		wake = sooner(wake, d.nextPoll(request))
		if d.mayGoQuiet(s) {
			wake = sooner(wake, request.At.Add(d.policy.QuietPeriod))
		}
	}
	v := going(WaitingReview, "Waiting for %s to review %s.", list(who), d.short())
	if !d.anyNamed() {
		v = going(WaitingReview, "Waiting for a review of %s.", d.short())
	}
	v.until, v.wake = deadline, wake
	for _, s := range d.reviewers() {
		if s.held != nil {
			v.wake = sooner(v.wake, s.held.wake)
		}
	}
	return v
}

func (d *decider) nextPoll(request *Request) time.Time {
	at, step := request.At, time.Duration(0)
	for _, seconds := range pollPlan {
		step = time.Duration(seconds) * time.Second
		if at = at.Add(step); at.After(d.now) {
			break
		}
	}
	if !at.After(d.now) {
		at = at.Add((d.now.Sub(at)/step + 1) * step)
	}
	// The deadline itself is still inside the window.
	return sooner(at, later(request.Deadline, d.now.Add(time.Second)))
}

// quorumApproves says what the approval still lacks.
func (d *decider) quorumApproves() *ruling {
	if d.quorum() {
		return d.holds("The approvals were read again, and they are for this head.")
	}
	var best *ruling
	for _, s := range d.reviewers() {
		v := s.held
		if s.stance == Ripening {
			v = going(WaitingReview, "Approval words count 240 seconds after the request, in case they answer an earlier one.").by(s.turn.Request.At.Add(ripening))
		}
		// With a quorum of any, one who may yet answer outweighs one who will not.
		if v != nil && (best == nil || (best.person != v.person && best.person == d.policy.AnyQuorum)) {
			best = v
		}
	}
	if best != nil {
		return best
	}
	if blocked := d.nothingBlocks(); blocked != nil {
		return blocked
	}
	return d.stop(AwaitingDecision, "Every reviewer is waived and a waiver is no approval; comment `/reviewloop merge %s`, or push to start again.", d.pull.Head.Short())
}

// nothingBlocks holds the approval for what no fixer can act on.
func (d *decider) nothingBlocks() *ruling {
	if contested := d.found((*Finding).contested); len(contested) > 0 {
		return d.awaitReply(contested[0])
	}
	if requests := d.changeRequests(); len(requests) > 0 {
		return d.awaitRequester(requests[0])
	}
	if open := d.found((*Finding).Blocks); len(open) > 0 {
		return going(WaitingFix, "Answer and resolve %s, or comment `/reviewloop dismiss %s <reason>`.", words.Count(len(open), "open thread"), open[0].ID)
	}
	return d.holds("No change request stands, and no finding is open.")
}

// awaitRequester waits for a change request to be lifted. Once the author has nothing left to answer, that has a deadline.
func (d *decider) awaitRequester(request pr.Review) *ruling {
	who := request.Author.String()
	v := going(WaitingFix, "The change request by %s still stands; it takes that reviewer's formal approval, or a dismissal on GitHub.", code(who))
	switch deadline := d.head.SeenAt.Add(day); {
	case request.Commit == d.pull.Head || len(d.found(func(f *Finding) bool { return f.Open() && f.By.Is(request.Author) })) > 0:
		return v
	case d.now.Before(deadline):
		return v.by(deadline)
	}
	return d.stop(ChangesUnresolved, "Ask %s to review %s, or dismiss that change request on GitHub: it is from an earlier head, and still stands.", code(who), d.short()).about(who)
}

func (d *decider) awaitReply(f *Finding) *ruling {
	if d.head.Stop != nil {
		return d.stopped(d.head.Stop)
	}
	timeout := d.policy.Reviewers[0].Timeout
	for _, s := range d.reviewers() {
		if s.Name != f.Reviewer {
			continue
		}
		if timeout = s.Timeout; s.held != nil {
			return s.held
		}
	}
	what := "our dispute of"
	if f.Action == review.Unclear {
		what = "our question on"
	}
	deadline := f.handledAt.Add(timeout)
	if d.now.After(deadline) {
		return d.stop(AwaitingDecision, "%s has not answered %s finding `%s`; resolve it, or comment `/reviewloop dismiss %s <reason>`.", code(f.By.String()), what, f.ID, f.ID).about(f.ID)
	}
	return going(WaitingReview, "Waiting for %s to answer %s finding `%s`.", code(f.By.String()), what, f.ID).by(deadline)
}
