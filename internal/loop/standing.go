package loop

import (
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// ripening is how long after a request mere words begin to count. Earlier ones may answer an earlier request.
const ripening = 240 * time.Second

// Stance is where a reviewer stands on this head.
type Stance string

// The stances.
const (
	NotAsked    Stance = "not asked"
	Silent      Stance = "asked"
	AtWork      Stance = "at work"
	Ripening    Stance = "approving"
	Approving   Stance = "approved"
	HasFindings Stance = "has findings"
	Vague       Stance = "unclear"
	Outdated    Stance = "read another head"
	Down        Stance = "unavailable"
	Overdue     Stance = "timed out"
	GoneQuiet   Stance = "quiet"
	Waived      Stance = "waived"
	Halted      Stance = "needs a person"
)

// seat is one reviewer during one decision.
type seat struct {
	*Reviewer
	record *ReviewerRecord
	turn   *Turn

	stance Stance
	// basis is the response behind the stance, if there is one.
	basis *response
	// held is why it cannot be asked, or has nothing more to give.
	held *ruling
}

func (d *decider) sit(r *Reviewer) *seat {
	return &seat{Reviewer: r, record: entry(&d.state.Seats, r.Name), turn: entry(&d.head.Turns, r.Name)}
}

// title is how a sentence names it.
func (s *seat) title() string {
	if s.named() {
		return code(s.Name)
	}
	return "the reviewer"
}

func (s *seat) outstanding() bool { return s.stance == Silent || s.stance == AtWork }

func (s *seat) outOfAnswers() bool {
	return s.Channel.MaxAnswers > 0 && s.record.Answers-s.record.Spent >= s.Channel.MaxAnswers
}

func (s *seat) satisfied() bool { return s.stance == Approving || s.stance == GoneQuiet }

// reviewers judges every reviewer, once.
func (d *decider) reviewers() []*seat {
	if d.seats == nil {
		for i := range d.policy.Reviewers {
			s := d.sit(&d.policy.Reviewers[i])
			d.judge(s)
			d.seats = append(d.seats, s)
		}
	}
	return d.seats
}

func (d *decider) judge(s *seat) {
	if s.Route == ByChannel {
		d.judgeAnswer(s)
	} else {
		d.judgeResponses(s)
	}
	switch {
	case s.stance == Approving:
		s.turn.Again = false
	case d.head.Waived[s.Name] != "":
		s.stance = Waived
	case s.turn.Again:
		s.stance = NotAsked
	case s.outstanding():
		d.judgeSilence(s)
	}
}

// heard is what one reviewer's responses add up to.
type heard struct {
	approvals []*response
	// last is the latest answer that is no approval, and working the sign of a review under way.
	last, working *response
	first         *response
}

func (d *decider) judgeResponses(s *seat) {
	h := d.hear(s)
	request := s.turn.Request
	if request != nil && h.first != nil && !request.Answered {
		request.Answered = true
		tally := entry(&d.state.Tallies, s.Name)
		if !request.Unasked && d.read(h.first).Label != review.Unavailable {
			tally.Waits = newest(append(tally.Waits, int(h.first.when().Sub(request.At).Seconds())), keptWaits)
		}
	}
	ripe := request != nil && !d.now.Before(request.At.Add(ripening))
	firm := slices.IndexFunc(h.approvals, d.firm)
	switch {
	case firm >= 0:
		s.stance, s.basis = Approving, h.approvals[firm]
	case len(h.approvals) > 0 && request != nil && d.classify(s).Formal.Decision == "ambiguous":
		// Someone is looking at another commit, and words do not say which they mean.
		s.stance, s.basis = Vague, h.approvals[0]
	case len(h.approvals) > 0 && request != nil:
		s.stance, s.basis = Ripening, h.approvals[0]
		if ripe {
			s.stance, request.Timely = Approving, s.basis.ID
		}
	case h.working != nil && (request == nil || h.last == nil || !d.now.After(request.Deadline)):
		s.stance, s.basis = AtWork, h.working
	case h.last != nil && request != nil:
		s.stance, s.basis = d.stanceOf(h.last), h.last
	case h.last != nil && d.read(h.last).Outage.Kind == review.Quota:
		s.stance, s.basis = Down, h.last
	case s.Route == ByReviewRequest && request == nil && (d.awaited(s.Reviewer) || s.Target.Account.Is(d.pull.Author)):
		s.stance = AtWork
	case request == nil, request.Unasked && d.stoppedWork(s):
		s.stance = NotAsked
	default:
		s.stance = Silent
	}
}

// stoppedWork reports whether a reviewer that we found at work has left off without a word on this head.
func (d *decider) stoppedWork(s *seat) bool {
	return !d.awaited(s.Reviewer) && !s.Target.Account.Is(d.pull.Author)
}

func (d *decider) stanceOf(r *response) Stance {
	switch label := d.read(r).Label; {
	case r.formal == pr.ChangesRequested || label == review.Feedback || r.reply:
		return HasFindings
	case label == review.Unavailable:
		return Down
	}
	return Vague
}

// firm reports whether an approval counts at once, and after the deadline too.
func (d *decider) firm(r *response) bool {
	return d.namesHead(r) && (r.formal == pr.Approved || d.read(r).Verdict)
}

// hear goes through a reviewer's responses in order.
func (d *decider) hear(s *seat) heard {
	var h heard
	said := slices.Concat(d.conversation().responses, d.checkSigns(s.Reviewer), d.reactionSigns(s))
	said = slices.DeleteFunc(said, func(r *response) bool { return !d.admits(s, r) })
	// A review's own verdict comes after the inline comments that share its time.
	slices.SortStableFunc(said, byTime)
	for _, r := range said {
		switch reading := d.read(r); {
		case reading.Working && r.formal != pr.Approved && r.formal != pr.ChangesRequested:
			if s.Preset != nil {
				h.working = r
			}
			continue
		case d.approves(r) || d.onlyNits(s, r):
			// A reaction has no words with which to take findings back.
			outweighed := r.reaction && h.last != nil && d.stanceOf(h.last) == HasFindings
			if !d.mayApprove(r.Author) || !d.inTime(s, r) || outweighed {
				continue
			}
			h.approvals = append(h.approvals, r)
		case d.answers(r):
			h.hearOut(d, r)
		default:
			continue
		}
		if h.first == nil {
			h.first = r
		}
		if r.surface != review.OnInline || s.Preset == nil || !s.Preset.Streams {
			h.working = nil
		}
	}
	return h
}

// hearOut takes an answer that is no approval. Findings take back their author's
// earlier approval, and doubt takes back any but a formal one.
func (h *heard) hearOut(d *decider, r *response) {
	stance := d.stanceOf(r)
	doubts := stance == Vague && r.surface != review.OnInline && d.read(r).Label != review.Nit && !d.read(r).Harmless
	// A bot's summary that only says "there are findings" adds nothing to its review with nits.
	echoes := r.surface == review.OnComment && d.read(r).Verdict && len(d.read(r).Findings) == 0
	h.approvals = slices.DeleteFunc(h.approvals, func(a *response) bool {
		if echoes && a.surface == review.OnReview && len(d.conversation().openers[a.ID]) > 0 && !d.approves(a) {
			return false
		}
		return a.Author == r.Author && (stance == HasFindings || (doubts && a.formal != pr.Approved))
	})
	// Small talk after findings does not turn them into a vague answer.
	if h.last == nil || stance != Vague || d.stanceOf(h.last) != HasFindings {
		h.last = r
	}
}

// answers reports whether a response says something about the change.
func (d *decider) answers(r *response) bool {
	switch label := d.read(r).Label; {
	case r.formal == pr.ChangesRequested:
		return true
	case r.reply:
		// Only a reply that keeps a finding alive: the rest is talk among those in the thread.
		return len(d.found(func(f *Finding) bool {
			return f.thread == r.thread && f.Open() && (label == review.Feedback || (f.claims[r.Author].Equal(r.At) && !f.vague))
		})) > 0
	default:
		return label != review.Boilerplate && label != review.Approval && !d.read(r).Cursory
	}
}

// admits reports whether a response belongs to this reviewer's present request or, without one, to this head.
func (d *decider) admits(s *seat, r *response) bool {
	request := s.turn.Request
	switch {
	case request == nil:
		if !s.named() || !r.when().After(d.head.Floor) || !d.voices(s, r.Author) || d.namesOther(r) {
			return false
		}
		// A formal review's commit can move, and most else names none; only the time ties those to this head.
		return (d.read(r).Verdict && r.formal != pr.Approved && d.namesHead(r)) || !r.when().Before(d.head.Since)
	case !d.inWindowFrom(request, r) || !d.voices(s, r.Author) || !d.counts(r.Post, r.surface):
		return false
	case r.surface == review.OnComment && r.At.Before(request.At) && !s.named() && !d.approves(r):
		return false
	}
	return r.formal == pr.ChangesRequested || !d.namesOther(r)
}

// inWindowFrom reports whether a response came after the request. What shows a reviewer to be at work is never too early.
func (d *decider) inWindowFrom(request *Request, r *response) bool {
	if r.follows(request.Mark) {
		return true
	}
	if !request.Unasked || r.when().Before(d.head.Since) {
		return false
	}
	return r.when().Equal(request.At) || (d.reviewerOf(r.Author) != nil && d.read(r).Working)
}

// inTime reports whether an approval can count at all.
func (d *decider) inTime(s *seat, r *response) bool {
	request := s.turn.Request
	// As on GitHub, dismissing someone's last word does not bring back the one before.
	superseded := func(later pr.Review) bool {
		return later.State == pr.Dismissed && later.Author.Is(r.Author) && later.At.After(r.when())
	}
	switch {
	case slices.ContainsFunc(d.pull.Reviews, superseded):
		return false
	case d.firm(r):
		return true
	case request == nil:
		return false
	case slices.Contains(request.Stale, r.ID):
		return false
	case !r.Author.App && r.At.Before(d.head.Since):
		// Bots keep one comment for every head. A person's edit does not move words to another.
		return false
	}
	return !r.WrittenAt().After(request.Deadline) || (!r.reaction && r.ID == request.Timely)
}

// onlyNits reports whether a response is a preset's finished review that found nothing but nits.
func (d *decider) onlyNits(s *seat, r *response) bool {
	reading := d.read(r)
	if s.Preset == nil || r.surface == review.OnInline || r.formal == pr.ChangesRequested || r.Tampered() || reading.Cursory {
		return false
	}
	var threads []*response
	if r.surface == review.OnReview {
		threads = d.conversation().openers[r.ID]
	}
	weighty := slices.ContainsFunc(reading.Findings, func(f review.Finding) bool { return f.Severity == review.Blocker }) ||
		slices.ContainsFunc(threads, func(t *response) bool { return d.read(t).Label != review.Nit || t.Tampered() })
	switch {
	case weighty || reading.Announced > len(threads):
		return false
	case reading.Label == review.Nit:
		return reading.Verdict
	case r.Body == "":
		return len(threads) > 0 && !s.Preset.Streams
	}
	return (reading.Summary || (reading.Label == review.Feedback && reading.Verdict)) && len(threads) > 0
}

// judgeSilence says what a request without an answer has come to.
func (d *decider) judgeSilence(s *seat) {
	request := s.turn.Request
	switch {
	case request == nil:
	case d.mayGoQuiet(s) && !d.now.Before(request.At.Add(d.policy.QuietPeriod)):
		s.stance = GoneQuiet
	case d.now.After(request.Deadline):
		s.stance = Overdue
	}
}

// mayGoQuiet reports whether silence can end this request: the reviewer has really reviewed before, and nothing is open.
func (d *decider) mayGoQuiet(s *seat) bool {
	request := s.turn.Request
	if d.policy.QuietPeriod == 0 || s.stance != Silent || request.Unasked || s.Route == ByChannel || s.turn.Asked[Clarify] > 0 ||
		len(d.changeRequests()) > 0 || len(d.found((*Finding).Blocks)) > 0 {
		return false
	}
	reviewed, askedBefore := false, entry(&d.state.Tallies, s.Name).Asked > 1
	for _, r := range d.conversation().responses {
		if !d.voices(s, r.Author) || !d.counts(r.Post, r.surface) {
			continue
		}
		switch label := d.read(r).Label; {
		case label == review.Unavailable:
			reviewed = false
		case r.follows(request.Mark):
			if !r.reply && d.saysSomething(r) {
				return false
			}
		case r.formal == pr.Approved || r.formal == pr.ChangesRequested || (label != review.Boilerplate && label != review.Ambiguous):
			// What came unasked is a review only if it is a named reviewer's, and of some commit.
			reviewed = reviewed || askedBefore || (s.named() && (r.commit != "" || d.read(r).Commit != ""))
		}
	}
	return reviewed
}
