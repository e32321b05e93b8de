package verdict

import (
	"slices"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// TextApprovalDelay is how long after a request mere words begin to count. Earlier ones may answer an earlier request.
const TextApprovalDelay = 240 * time.Second

// Stance is where a reviewer stands on this head.
type Stance string

// The stances.
const (
	NotAsked    Stance = "not asked"
	Silent      Stance = "asked"
	AtWork      Stance = "at work"
	Delayed     Stance = "approving" // It has approved in words, which count after TextApprovalDelay.
	Approving   Stance = "approved"
	HasFindings Stance = "has findings"
	Vague       Stance = "unclear"
	Refusing    Stance = "will not repeat its review"
	Down        Stance = "unavailable"
	Overdue     Stance = "timed out"
	Quiet       Stance = "quiet"
	Waived      Stance = "waived"
)

// Standing is one reviewer's part in the verdict.
type Standing struct {
	*policy.Reviewer
	Final  bool
	Stance Stance
	// Basis is the response behind the stance, and First the first answer to the request. Either may be nil.
	Basis, First *evidence.Event
	// WorkEnds is the timeout, past or to come, of a review that it shows to be under way, also beside an approval. It is zero if there is none.
	WorkEnds time.Time
	// Request is nil until it has been asked about this head.
	Request *Request
	// CarriedFrom is the earlier head that its approval was given for, if it was.
	CarriedFrom pr.SHA
	// CountsAt is when approval words that are Delayed count, and QuietAt when its silence would end the review.
	CountsAt, QuietAt time.Time
	// GaveUp is set if the record itself shows its skip, outage or timeout.
	GaveUp bool
}

// Outstanding reports whether an answer is still to come.
func (s *Standing) Outstanding() bool { return s.Stance == Silent || s.Stance == AtWork }

// IsAnsweredBy reports whether an account's words are this reviewer's answer.
func (s *Standing) IsAnsweredBy(by *evidence.Author) bool {
	if s.Named() {
		return slices.Contains(by.Reviewers, s.Name)
	}
	return !by.OnlyAuthor && !by.OnlyBlocks
}

// MayApprove reports whether an account can give this reviewer's approval.
func (s *Standing) MayApprove(by *evidence.Author) bool {
	return s.IsAnsweredBy(by) && (s.Named() || (by.Login != "" && !by.Is(pr.Actions)))
}

func (j *judge) standings(v *Verdict) []*Standing {
	var all []*Standing
	for i, reviewer := range j.record.Panel.All() {
		s := &Standing{Reviewer: &reviewer, Final: i >= len(j.record.Panel.Reviewers)}
		if request, ok := j.memory.Requests[s.Name]; ok {
			request.Deadline = pr.Sooner(request.Deadline, request.At.Add(s.Timeout))
			s.Request = &request
		}
		j.judgeResponses(s)
		switch {
		case s.Stance == Approving:
		case v.Orders.Waivers[s.Name] != nil && !slices.Contains(slices.Concat(j.record.Panel.Groups...), s.Name):
			s.Stance = Waived
		case s.Outstanding() && s.Request != nil:
			j.judgeSilence(s, v)
		}
		s.GaveUp = s.Stance == Down || s.Stance == Refusing || (s.Channel.RunsCode && j.pull.Fork) ||
			(s.Stance == Overdue && j.reallyOverdue(s)) ||
			(s.Stance == NotAsked && slices.Contains(j.record.OutOfQuota, s.Name))
		all = append(all, s)
	}
	return all
}

// heard is what one reviewer has said since it was asked, approvals aside.
type heard struct {
	// last is its latest answer, and working the sign of a review under way.
	last, working *evidence.Event
	// approvesOther is set if it formally approved another commit in the window.
	approvesOther bool
}

func (j *judge) judgeResponses(s *Standing) {
	h := j.hear(s)
	approval, countsAt := j.approvalOf(s, h)
	awaited := slices.ContainsFunc(j.pull.Awaited, s.Target.Is) || s.Target.Account.Is(j.pull.Author)
	if s.First == nil && approval != nil && s.Request != nil && s.CarriedFrom == "" {
		s.First = approval
	}
	switch request := s.Request; {
	case approval != nil && !countsAt.IsZero() && h.approvesOther:
		// Someone is looking at another commit, and words do not say which they mean.
		s.Stance, s.Basis = Vague, approval
	case approval != nil && j.pull.Now.Before(countsAt):
		s.Stance, s.Basis, s.CountsAt = Delayed, approval, countsAt
	case approval != nil:
		s.Stance, s.Basis = Approving, approval
	case h.working != nil && (request == nil || h.last == nil || !j.pull.Now.After(request.Deadline)):
		s.Stance, s.Basis = AtWork, h.working
	case h.last != nil && (request != nil || h.last.Reading.Outage.Kind == review.Quota):
		s.Stance, s.Basis = stanceOf(h.last), h.last
	case request == nil && s.Route == policy.ByReviewRequest && awaited:
		s.Stance = AtWork
	case request == nil, request.Unasked && !awaited:
		// One that we found at work has left off without a word on this head.
		s.Stance = NotAsked
	default:
		s.Stance = Silent
	}
	s.WorkEnds = j.workEnds(s)
	if sign := h.working; sign != nil && (approval == nil || sign.After(approval)) {
		// A sign that has outlived one review may stand for the next that was asked for.
		s.WorkEnds = pr.Later(s.WorkEnds, s.timeoutOf(sign.At))
	}
}

func stanceOf(e *evidence.Event) Stance {
	switch {
	case e.Kind == evidence.Outage:
		return Down
	case e.Kind == evidence.Refusal:
		return Refusing
	case e.Kind == evidence.RequestChanges, e.Kind == evidence.Object, e.Source.IsReply:
		return HasFindings
	}
	return Vague
}

// hear goes through a reviewer's responses in order.
func (j *judge) hear(s *Standing) heard {
	var h heard
	for _, e := range j.events {
		// An aside answers nothing, but one that undoes an approval leaves that answer unclear.
		unsettles := e.Kind == evidence.Aside && slices.ContainsFunc(j.votes[e.By], func(v vote) bool {
			return j.inWindow(s, v.Event) && j.effectOf(e, v.Event) != stands
		})
		if (!e.Kind.IsStatement() && !unsettles) || !s.IsAnsweredBy(e.By) || !j.inWindow(s, e) {
			continue
		}
		if e.Kind == evidence.Approve && e.Formal && !e.Commits.MayBe(j.pull.Head) && s.Request != nil && !e.At.At.After(s.Request.Deadline) {
			h.approvesOther = true
		}
		switch {
		case e.Commits.Named && !e.Commits.Are(j.pull.Head) && e.Kind != evidence.RequestChanges:
			continue
		case e.Kind == evidence.Working && s.Preset != nil:
			h.working = e
			continue
		case e.Kind == evidence.Approve:
		case !j.isAnswer(e):
			continue
		case h.last == nil || stanceOf(e) != Vague || stanceOf(h.last) != HasFindings:
			// Small talk after findings does not turn them into a vague answer.
			h.last = e
		}
		if s.First == nil && s.Request != nil && e.Kind != evidence.Approve {
			s.First = e
		}
		if e.Source.Surface != review.OnInline || s.Preset == nil || !s.Preset.Streams {
			h.working = nil
		}
	}
	return h
}

// isAnswer reports whether a statement says something about the change. Of the replies in a
// thread, only one that keeps a finding alive does: the rest is talk among those in it.
func (j *judge) isAnswer(e *evidence.Event) bool {
	switch e.Kind {
	case evidence.Notice, evidence.Working, evidence.Withdraw:
		return false
	case evidence.Object, evidence.RequestChanges:
		return true
	}
	if !e.Source.IsReply {
		return true
	}
	thread := j.byThread[e.Source.Thread]
	opened := slices.ContainsFunc(thread, func(raise *evidence.Event) bool { return raise.Kind == evidence.Raise && raise.By == e.By })
	return opened && keepsAlive(e) && slices.ContainsFunc(thread, func(answer *evidence.Event) bool {
		return answer.Kind == evidence.Answer && (answer.Reply.Action == review.Disputed || answer.Reply.Action == review.Unclear) && e.After(answer)
	})
}

// inWindow reports whether a response came after the reviewer's request or, without one, since this head came.
func (j *judge) inWindow(s *Standing, e *evidence.Event) bool {
	request := s.Request
	switch {
	case e.Source.Medium == evidence.InChannel:
		return request != nil
	case request == nil:
		return s.Named() && e.At.At.After(j.floor) && (j.sinceHead(e) || (e.Commits.Named && e.Reading.Verdict))
	case e.At.After(request.Position):
		return true
	}
	// What shows a reviewer to be at work is never too early.
	answers := func(later *evidence.Event) bool {
		return later.Kind.IsStatement() && later.After(e) && later.Kind != evidence.Working
	}
	stillShows := e.Kind == evidence.Working && (request.Unasked || e.Source.Medium != evidence.InPost || !slices.ContainsFunc(j.byAuthor[e.By], answers))
	return j.sinceHead(e) && (stillShows || (request.Unasked && e.At.At.Equal(request.At)))
}

// sinceHead reports whether the head certainly stood when an event happened.
func (j *judge) sinceHead(e *evidence.Event) bool {
	since := j.record.HeadSince
	return !since.IsZero() && !e.At.At.Before(since) && !e.At.At.Before(j.memory.NotBefore)
}

// judgeSilence says what a request without an answer has come to.
func (j *judge) judgeSilence(s *Standing, v *Verdict) {
	if s.Stance == Silent && s.WorkEnds.IsZero() && !v.Blocked() {
		s.QuietAt = j.quietAt(s, v)
	}
	switch now := j.pull.Now; {
	case !s.QuietAt.IsZero() && !now.Before(s.QuietAt):
		s.Stance = Quiet
	case now.After(s.Request.Deadline):
		s.Stance = Overdue
	}
}

// quietAt returns when silence ends a request: the reviewer answered an earlier one, and has said nothing to this.
func (j *judge) quietAt(s *Standing, v *Verdict) time.Time {
	request := j.lastRequest(s)
	if j.policy.QuietPeriod == 0 || s.Final || s.Request.Clarifying || !j.isOpen(s, request) {
		return time.Time{}
	}
	brokeOff := func(c pr.Check) bool {
		return s.Preset != nil && s.Preset.OwnsCheck(c.Name) && c.State != pr.Passed && c.State != pr.Skipped
	}
	if slices.ContainsFunc(j.pull.Checks, brokeOff) {
		return time.Time{}
	}
	asked, answered := false, false
	for _, e := range j.events {
		switch {
		case e.Kind == evidence.Request:
			asked = asked || slices.Contains(e.Asks, s.Name)
		case (e.Kind == evidence.Dismissed || e.Kind == evidence.Doubt || e.Kind == evidence.Aside) && s.IsAnsweredBy(e.By) && !request.After(e):
			return time.Time{}
		case !e.Kind.IsStatement() || !s.IsAnsweredBy(e.By):
		case e.Kind == evidence.Notice && (e.By.IsBot() || e.Text == "" || request.After(e)):
		case !request.After(e) && (!e.Source.IsReply || saysMore(e) && e.Kind != evidence.Withdraw):
			return time.Time{}
		case e.Kind == evidence.Outage, e.Kind == evidence.Refusal, e.Kind == evidence.Unclear && e.Source.Thread == nil && e.Commits.MayBe(j.pull.Head) && saysMore(e):
			answered = false
		case e.Kind != evidence.Unclear && e.Kind != evidence.Working && !e.Source.IsReply && !e.MayBeReport && s.MayApprove(e.By):
			answered = answered || asked
		}
	}
	if !answered {
		return time.Time{}
	}
	// Time spent closed, paused or as a draft is not quiet.
	return pr.Later(pr.Later(request.At.At, v.Orders.ResumedAt), j.pull.LastEvent(pr.Reopened, pr.ReadyForReview)).Add(j.policy.QuietPeriod)
}

// reallyOverdue reports whether the record, and not only the memory, shows that a reviewer's time is up.
func (j *judge) reallyOverdue(s *Standing) bool {
	start := j.record.HeadSince
	if request := j.lastRequest(s); j.isOpen(s, request) {
		start = request.At.At
	} else if s.Basis == nil && s.Route != policy.ByChannel && !slices.ContainsFunc(j.pull.Awaited, s.Target.Is) {
		return false
	}
	return !start.IsZero() && j.pull.Now.After(start.Add(s.Timeout))
}
