package loop

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// Reason is why a reviewer is asked.
type Reason string

// The reasons.
const (
	First        Reason = "first"
	Settled      Reason = "settled" // Its findings were dealt with, and nothing was pushed.
	Rebut        Reason = "rebut"
	Clarify      Reason = "clarify"
	AfterSilence Reason = "silence"
	AfterOutage  Reason = "outage"
)

// askReviewers asks the first reviewer who is due and can be asked.
func (d *decider) askReviewers() *ruling {
	if d.workOnHead() {
		// The round waits for an app that began unasked.
		for _, s := range d.reviewers() {
			if s.stance == AtWork && s.turn.Request == nil && !s.human() {
				d.adoptWork(s)
			}
		}
		return d.holds("Findings on this head come first.")
	}
	if d.head.Stop != nil && len(d.found((*Finding).Blocks)) > 0 && !d.quorum() {
		return d.stopped(d.head.Stop)
	}
	due := map[*seat]Reason{}
	for _, s := range d.reviewers() {
		if reason := d.due(s); reason != "" {
			due[s] = reason
			// With one of a full quorum unable to answer, the others' reviews would be spent in vain.
			if s.held = d.unfit(s); s.held != nil && !d.policy.AnyQuorum {
				return s.held
			}
		}
	}
	for _, s := range d.reviewers() {
		if due[s] == "" || s.held != nil {
			continue
		}
		if s.held = d.ask(s, due[s]); s.held != nil && s.held.effect != nil {
			return s.held
		}
	}
	return d.holds("Nobody can be asked now.")
}

// workOnHead reports whether something must be fixed before this head is worth a review.
func (d *decider) workOnHead() bool {
	again := slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return s.turn.Again })
	current := d.found(func(f *Finding) bool {
		_, left := d.head.Leftover[f.ID]
		return f.needsFix() && (f.onHead || (left && d.fixable(f))) && (!again || d.fixable(f))
	})
	if len(current) > 0 || (len(d.fixableNits()) > 0 && d.someoneReviewed()) {
		return true
	}
	// A change request with no words to act on is for the author to take up.
	return !again && slices.ContainsFunc(d.changeRequests(), func(r pr.Review) bool {
		return r.Commit == d.pull.Head && r.Body == "" && len(d.conversation().openers[r.ID]) == 0 && !d.askedSince(r.At)
	})
}

func (d *decider) askedSince(t time.Time) bool {
	return slices.ContainsFunc(d.reviewers(), func(s *seat) bool { return s.turn.Request != nil && s.turn.Request.At.After(t) })
}

func (d *decider) someoneReviewed() bool {
	return slices.ContainsFunc(d.reviewers(), func(s *seat) bool {
		return s.stance == Approving || s.stance == HasFindings || (s.stance == Vague && d.read(s.basis).Label == review.Nit)
	})
}

// due says why a reviewer should be asked now, or gives "" and perhaps sets what holds it.
func (d *decider) due(s *seat) Reason {
	request := s.turn.Request
	unheard := d.found(func(f *Finding) bool {
		return f.contested() && f.Reviewer == s.Name && f.onHead && s.askedBefore(f.handledAt)
	})
	switch {
	case s.stance == Waived:
	case len(unheard) > 0 && !s.outstanding():
		return Rebut
	case d.quorum():
	case s.stance == NotAsked || s.stance == Outdated:
		return First
	case s.stance == AtWork && request == nil:
		d.adoptWork(s)
	case s.stance == HasFindings && len(d.found((*Finding).needsFix)) == 0:
		return d.dueAsSettled(s)
	case s.stance == Vague:
		return d.dueToClarify(s)
	case s.stance == Down:
		return d.dueAfterOutage(s)
	case s.stance == Overdue && s.turn.Asked[AfterSilence] < d.policy.ReviewRetries:
		return AfterSilence
	case s.stance == Overdue:
		s.held = d.timedOut(s)
	}
	return ""
}

// askedBefore reports whether the present request came before our reply. A rebuttal in the reply's second came after it.
func (s *seat) askedBefore(reply time.Time) bool {
	request := s.turn.Request
	return request != nil && (request.At.Before(reply) || (request.At.Equal(reply) && (s.turn.Asked[Rebut] == 0 || s.Route == ByChannel)))
}

// adoptWork gives a reviewer who began unasked the usual deadline.
func (d *decider) adoptWork(s *seat) {
	url := d.pull.URL
	if s.basis != nil {
		url = s.basis.URL
	}
	d.open(s, Request{Mark: Mark{At: d.now}, URL: url, Unasked: true}, "")
}

// dueAsSettled asks again, unless that keeps bringing back what a maintainer has dismissed.
func (d *decider) dueAsSettled(s *seat) Reason {
	const enough = 2
	repeated := d.found(func(f *Finding) bool { return f.Dismissed && f.Reviewer == s.Name && !f.at.Before(s.turn.Request.At) })
	if s.turn.Asked[Settled] < enough || len(repeated) == 0 {
		return Settled
	}
	s.held = d.stop(AwaitingDecision, "Comment `/reviewloop merge %s` or `/reviewloop waive %s`, or push: %s keeps raising a finding that was dismissed.",
		d.pull.Head.Short(), s.Name, s.title()).about(s.Name, "dismissed")
	return ""
}

func (d *decider) dueToClarify(s *seat) Reason {
	request := s.turn.Request
	switch ripe := request.At.Add(ripening); {
	case s.basis.when().After(request.Deadline), d.awaited(s.Reviewer) && d.now.After(request.Deadline):
		s.stance, s.held = Overdue, d.timedOut(s)
	case d.awaited(s.Reviewer):
		s.stance = Silent
	case d.now.Before(ripe):
		s.held = going(WaitingReview, "The answer of %s on %s is no verdict; it is asked to clarify unless more follows.", s.title(), d.short()).by(ripe)
	case s.Preset != nil && s.turn.Asked[Clarify] > 0:
		s.held = d.stop(AwaitingDecision, "Read what %s said of %s, twice without a verdict; then push a fix, or comment `/reviewloop merge %s`, `/reviewloop waive %s` or `/reviewloop retry`.",
			s.title(), d.short(), d.pull.Head.Short(), s.Name).about(s.Name)
	default:
		return Clarify
	}
	return ""
}

func (d *decider) timedOut(s *seat) *ruling {
	request := s.turn.Request
	v := d.stop(ReviewTimeout, "No verdict on %s came from %s by %s; get a formal approval, or comment `/reviewloop retry` to ask again.",
		d.short(), s.title(), Clock(request.Deadline))
	if s.Channel.Inbox {
		hint := "see that it reads its inbox"
		if notes := d.mail(s).Notes; len(notes) > 0 {
			hint = "see to " + Quoted(notes[0].Text)
		}
		v = d.stop(ReviewTimeout, "No verdict on %s came from %s by %s; %s, or comment `/reviewloop retry` to ask again.", d.short(), s.title(), Clock(request.Deadline), hint)
	}
	if !d.appeared(s) {
		logins := s.Logins
		if len(logins) == 0 {
			logins = []string{s.Name}
		}
		v = d.stop(ReviewerNotFound, "Check that %s is installed and spelt right, then comment `/reviewloop retry`: it never appeared on this pull request, and %s.",
			list(logins), d.strangers())
	}
	// The outcome may change with a late placeholder, but it is the same stop.
	v.notice = d.key(string(ReviewTimeout), s.Name, request.At.String())
	return v
}

// unfit says why asking a reviewer cannot work.
func (d *decider) unfit(s *seat) *ruling {
	if s.Route == ByChannel {
		return d.channelUnfit(s)
	}
	switch actor := d.actor(); {
	case s.Target.Team != "" && d.team(s.Target.Team).Problem != "":
		return d.needsSetup("Set `actor-token` to a token that can read the team %s: %s.", code(s.Target.Team), Quoted(d.team(s.Target.Team).Problem))
	case s.Preset == nil:
	case s.Preset.Obeys == review.ObeysUsers && actor.App:
		return d.needsSetup("Set `actor-token` to a user's token: %s ignores requests from %s.", s.title(), code(actor.String()))
	case s.Preset.Obeys == review.ObeysApps && actor.Is(pr.Actions):
		return d.needsSetup("Set `actor-token` to a user's or an app's token: %s ignores the workflow's own.", s.title())
	}
	return nil
}

// ask makes one request, or says what stands in its way.
func (d *decider) ask(s *seat, reason Reason) *ruling {
	v := going(WaitingReview, "Asking %s to review %s.", s.title(), d.short())
	key := d.key("ask", s.Name, strconv.Itoa(s.record.Requests), strconv.Itoa(s.turn.Passes))
	if asking := s.record.Asking; asking != nil && asking.Epoch != d.head.Epoch {
		v.wake = d.intent(asking.Key).At.Add(patience)
		return v
	} else if asking != nil {
		key = asking.Key
	} else if obstacle := d.obstacle(s, key); obstacle != nil {
		return obstacle
	}
	switch s.Route {
	case ByComment:
		v = d.deliver(v, "the request for a review", Trigger{ID(key), s.Command, d.plea(s, reason)})
	case ByReviewRequest:
		if reason == Clarify && s.human() {
			question := Message{Marker: Marker{KindQuestion, "question-" + key}, Text: "For " + s.title() + ": " + d.plea(s, reason).Text}
			if wait := d.say(v, "a question", question); wait != nil {
				return wait
			}
		}
		v = d.deliver(v, "the review request to "+s.title(), RequestReview{ID(key), s.Target})
	case ByChannel:
		v = d.send(v, s, key)
	}
	if v.effect != nil && s.record.Asking == nil {
		s.record.Asking = &Asking{Key: key, Epoch: d.head.Epoch, Reason: reason, At: d.now, After: d.newestComment()}
	} else if d.failure(key) != nil {
		s.record.Asking = nil
	}
	return v
}

func (d *decider) newestComment() int64 {
	var id int64
	for _, c := range d.pull.Comments {
		id = max(id, c.ID)
	}
	return id
}

// obstacle is the budget, wait or guard that comes before a new request.
func (d *decider) obstacle(s *seat, key string) *ruling {
	settled := d.head.SeenAt.Add(d.policy.SettleTime)
	switch {
	case s.turn.Stop != nil:
		return d.stopped(s.turn.Stop).about(s.Name)
	case s.turn.Passes >= d.policy.MaxPasses && len(d.changeRequests()) > 0:
		return d.stop(ChangesUnresolved, "Settle the change request by %s: it still stands after %s on %s.",
			code(d.changeRequests()[0].Author.String()), words.Count(s.turn.Passes, "request"), d.short())
	case s.turn.Passes >= d.policy.MaxPasses:
		return d.stop(ReviewTimeout, "Get a verdict on %s, or comment `/reviewloop retry`: %s gave none in %s (`max-passes`).",
			d.short(), s.title(), words.Count(s.turn.Passes, "request")).about(s.Name)
	case s.record.Requests >= d.policy.MaxReviews:
		return d.exhausted(fmt.Sprintf("%s has had %s (`max-reviews`)", s.title(), words.Count(s.record.Requests, "request")))
	case s.outOfAnswers():
		return d.exhausted(fmt.Sprintf("%s has given its %s", s.title(), words.Count(s.Channel.MaxAnswers, "review")))
	case d.now.Before(settled):
		return going(WaitingReview, "Letting %s settle before asking %s, in case more pushes follow.", d.short(), s.title()).by(settled)
	}
	if s.Route == ByComment {
		if refusal := d.guard(s); refusal != nil {
			return refusal
		}
	}
	return d.ration(s, key)
}

// exhausted stops the loop once for the whole pull request, since no push refills its budgets.
func (d *decider) exhausted(what string) *ruling {
	v := d.stop(BudgetExhausted, "Finish by hand, or comment `/reviewloop retry` for a new budget: %s.", what)
	v.notice = string(BudgetExhausted) + "-" + digest(12, what, strconv.Itoa(d.state.Retries))
	return v
}

// plea is what follows the review command. A plain request has none.
func (d *decider) plea(s *seat, reason Reason) Message {
	var m Message
	switch reason {
	case Clarify:
		m.Text = "Please clarify your review of " + d.short() + ": name the file and the change that you want, or say that you approve."
	case Rebut:
		m.Text = "Nothing was changed for the findings below. Please say whether each still stands, or approve " + d.short() + "."
		for _, f := range d.found(func(f *Finding) bool { return f.contested() && f.Reviewer == s.Name }) {
			m.Quotes = append(m.Quotes, Quote{Heading: f.heading() + ", " + string(f.Action), URL: f.URL, Text: f.lastReply()})
		}
	}
	return m
}

func (f *Finding) heading() string {
	switch {
	case f.Path == "":
		return "Finding " + code(f.ID)
	case f.Line == 0:
		return "Finding " + code(f.ID) + " in " + code(f.Path)
	}
	return "Finding " + code(f.ID) + " at " + code(f.Path+":"+strconv.Itoa(f.Line))
}

func (f *Finding) lastReply() string {
	for _, remark := range slices.Backward(f.History) {
		if remark.By == "reviewloop" {
			return remark.Text
		}
	}
	return ""
}
