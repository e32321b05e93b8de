package loop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file is the loop's side of a reviewer outside GitHub.

const (
	// keptTitle is how much of a finding's title survives any shortening of it.
	keptTitle = 60
	// The days after which the owner of an adopted nit reports on it, and converts or closes it.
	nitReportDays, nitCloseDays = 14, 30
)

func (d *decider) talkWith(s *seat) review.Conversation {
	return review.Conversation{Repository: d.pull.Repository.Name, Number: d.pull.Number, Now: d.now, Memo: s.record.Memo}
}

func (d *decider) channelUnfit(s *seat) *ruling {
	if s.Channel.RunsCode && d.pull.Fork {
		return d.needsSetup("Review this fork another way, or comment `/reviewloop waive %s`: that reviewer runs beside the tokens, so it never opens a fork's code.", s.Name)
	}
	problem, known := d.facts.Unready[s.Name]
	if !known {
		return d.need(Need{Topic: NeedUnready, Name: s.Name})
	}
	if problem != "" {
		return d.needsSetup("%s cannot be asked: %s.", s.title(), Quoted(problem))
	}
	return nil
}

func (d *decider) send(v *ruling, s *seat, key string) *ruling {
	switch result, tried := d.facts.Results[key]; {
	case tried && result.Failure != nil:
		return d.refused("the request to "+s.title(), result.Failure)
	case tried:
		return d.needsSetup("%s cannot be asked: %s.", s.title(), Quoted(result.Setup))
	}
	request := review.Request{
		Conversation: d.talkWith(s), Key: key,
		Title: d.pull.Title, Branch: d.pull.Branch, Base: d.pull.Base, BaseTip: d.pull.BaseTip, Head: d.pull.Head,
		Round: s.record.Answers + 1, MaxRounds: s.record.Spent + s.Channel.MaxAnswers,
		ApprovalRequired: d.pull.BaseRules.Approvals > 0,
		Checks:           names(d.ci().in(pr.Passed)),
		Handled:          s.record.Handled, Touched: s.record.Touched,
	}
	if s.Channel.Inbox {
		request.Layer = d.layer()
	}
	if s.Channel.MaxAnswers == 0 {
		request.MaxRounds = s.record.Spent + d.policy.MaxRounds + 1
	}
	if s.record.Spent > 0 {
		request.Direction = d.state.Direction
	}
	return v.doing(SendRequest{ID(key), s.Name, request})
}

// trackSending takes the result of a request. Without one, a request to an inbox is simply sent again.
func (d *decider) trackSending(s *seat) {
	asking := s.record.Asking
	if asking == nil {
		return
	}
	switch result, tried := d.facts.Results[asking.Key]; {
	case !tried && s.Channel.Inbox:
	case !tried || result.Lost != "":
		why := "the run ended before it answered"
		if tried {
			why = Quoted(result.Lost)
		}
		if s.record.Asking = nil; asking.Epoch == d.head.Epoch {
			s.turn.Stop = going(DeliveryUnknown, "Comment `/reviewloop retry` to ask %s again, which may be paid for twice: %s.", s.title(), why).kept()
		}
		d.countRequest(s)
	case result.Failure != nil || result.Setup != "":
		s.record.Asking = nil
	default:
		s.record.Memo, s.record.Key, s.record.Answer = result.Receipt.Memo, asking.Key, result.Receipt.Answer
		s.record.Handled, s.record.Touched = nil, nil
		if s.record.Answer != nil {
			s.record.Answers++
		}
		d.confirm(s, Request{Mark: Mark{At: asking.At}, URL: d.pull.URL})
	}
}

// mail reads the inbox again on every tick: what we stored never approves.
func (d *decider) mail(s *seat) review.Mail {
	if !s.Channel.Inbox {
		if s.record.Answer == nil {
			return review.Mail{}
		}
		return review.Mail{Answers: []review.Answer{*s.record.Answer}}
	}
	mail, known := d.facts.Mail[s.Name]
	if !known {
		d.need(Need{Topic: NeedMail, Name: s.Name, Conversation: d.talkWith(s)})
	}
	return mail
}

// answer gives the reply to this head's request, if there is one.
func (d *decider) answer(s *seat) *review.Answer {
	if s.turn.Request == nil {
		return nil
	}
	answers := d.mail(s).Answers
	if i := slices.IndexFunc(answers, func(a review.Answer) bool { return a.Key == s.turn.Request.Key }); i >= 0 {
		return &answers[i]
	}
	return nil
}

// stands reports whether an answer is a review of the pull request as it is now.
// An inbox's pass is of one comparison, so it also lapses with the stack.
func (d *decider) stands(r *Reviewer, answer *review.Answer) bool {
	if answer == nil || answer.Head != d.pull.Head {
		return false
	}
	return answer.Conclusion == review.Fail || (answer.Conclusion == review.Pass && (!r.Channel.Inbox || answer.Layer == d.layer()))
}

// layer is the pull request's place in a stack.
func (d *decider) layer() pr.Layer {
	around := d.facts.Neighbours
	if around == nil {
		d.need(Need{Topic: NeedNeighbours})
		return pr.Layer{}
	}
	layer := pr.Layer{Position: around.StackPosition}
	if len(around.Below) > 0 {
		layer.Below, layer.BelowHead = around.Below[0], d.pull.BaseTip
	}
	return layer
}

func (d *decider) judgeAnswer(s *seat) {
	if s.Channel.Inbox {
		if halt := d.readInbox(s); halt != nil {
			s.stance, s.held = Halted, halt
			return
		}
	}
	answer := d.answer(s)
	if answer == nil {
		if s.stance = Silent; s.turn.Request == nil {
			s.stance = NotAsked
		}
		return
	}
	if request := s.turn.Request; !request.Answered {
		tally := entry(&d.state.Tallies, s.Name)
		request.Answered, tally.Waits = true, newest(append(tally.Waits, int(max(0, later(answer.At, request.ConfirmedAt).Sub(request.At).Seconds()))), keptWaits)
	}
	s.basis = &response{Post: pr.Post{At: answer.At, URL: d.answerURL(answer)}, reading: new(review.Reading)}
	switch {
	case answer.Conclusion == review.Escalated:
		s.stance, s.held = Halted, d.escalated(s, answer)
	case answer.Conclusion != review.Pass && answer.Conclusion != review.Fail:
		s.stance, s.held = Halted, d.stop(AwaitingDecision, "Comment `/reviewloop retry` to ask again: the answer of %s could not be read (%s).", s.title(), Quoted(answer.Summary)).about(answer.Key)
	case !d.stands(s.Reviewer, answer):
		if s.stance = Outdated; answer.Head == d.pull.Head {
			d.note("The stack has changed since " + s.title() + " was asked, so its pass no longer counts.")
		}
	case answer.Conclusion == review.Fail && d.insists(s):
		s.stance, s.held = Halted, d.stop(AwaitingDecision, "Comment `/reviewloop merge %s` or `/reviewloop waive %s`: %s holds only to what was dismissed, so it is not asked again.",
			d.pull.Head.Short(), s.Name, s.title()).about(s.Name)
	case answer.Conclusion == review.Fail:
		s.stance = HasFindings
	default:
		s.stance = Approving
	}
}

// insists reports whether a reviewer's only blockers are ones that it has been told are dismissed.
func (d *decider) insists(s *seat) bool {
	blockers := d.found(func(f *Finding) bool { return f.Reviewer == s.Name && f.Severity == review.Blocker })
	return len(blockers) > 0 && !slices.ContainsFunc(blockers, func(f *Finding) bool {
		return !f.Dismissed || slices.ContainsFunc(s.record.Handled, func(h review.Handled) bool { return h.Ref == f.Ref })
	})
}

// readInbox counts the answers and shows the notes. It also does so before our
// first request, so that lost state refills no budget. It says what halts the reviewer.
func (d *decider) readInbox(s *seat) *ruling {
	if s.record.Key == "" && d.channelUnfit(s) != nil {
		return nil
	}
	mail := d.mail(s)
	if d.facts.Unready[s.Name] != "" {
		return d.channelUnfit(s)
	}
	for _, note := range mail.Notes {
		d.note(s.title() + ": " + Quoted(note.Text))
	}
	given := len(mail.Answers)
	if given == 0 {
		return nil
	}
	last := &mail.Answers[given-1]
	escalated := last.Conclusion == review.Escalated
	// After lost state the channel takes over the review of this head, so asking for it costs no round.
	if s.record.Key == "" && d.stands(s.Reviewer, last) {
		given--
	}
	s.record.Answers = max(s.record.Answers, given)
	// Only a retry answers an escalation; a push does not.
	if escalated && s.turn.Request == nil && s.record.Spent < given {
		return d.escalated(s, last)
	}
	return nil
}

// escalated calls for a person once for an answer, whatever the head.
func (d *decider) escalated(s *seat, answer *review.Answer) *ruling {
	v := d.stop(AwaitingDecision, "Decide how to go on, then comment `/reviewloop retry`: %s asks for a person (%s).", s.title(), Quoted(answer.Summary))
	return v.silently().about(answer.Key)
}

func answerMarker(answer *review.Answer) Marker {
	return Marker{KindFindings, "findings-" + answer.Key}
}

// answerURL is the comment in which we showed an answer, or the pull request.
func (d *decider) answerURL(answer *review.Answer) string {
	for _, c := range slices.Backward(d.pull.Comments) {
		if m, ours := d.ours(c.Post); ours && m == answerMarker(answer) {
			return c.URL
		}
	}
	return d.pull.URL
}

func (d *decider) gatherAnswer(r *Reviewer) {
	if r.Route != ByChannel {
		return
	}
	answer := d.answer(d.sit(r))
	if !d.stands(r, answer) {
		return
	}
	url := d.answerURL(answer)
	for i, body := range d.adopted(r, answer) {
		f := &Finding{
			Finding: body, ID: digest(6, answer.Key, body.Ref, strconv.Itoa(i)), Title: review.Title(body.Body), URL: url,
			Reviewer: r.Name, Private: r.Channel.Inbox, at: answer.At, onHead: true,
		}
		if !r.Channel.Inbox {
			// A ledger keeps a finding's name and title from round to round, while its evidence and line change.
			title, _, _ := strings.Cut(body.Body, "\n")
			f.print = digest(10, r.Name, body.Ref, words.Clip(title, keptTitle))
		}
		d.recallHandling(f)
		d.findings = append(d.findings, f)
	}
}

// adopted gives an answer's findings. The nits of an inbox's pass get an owner, and the dates of their follow-up.
func (d *decider) adopted(r *Reviewer, answer *review.Answer) []review.Finding {
	if !r.Channel.Inbox || answer.Conclusion != review.Pass {
		return answer.Findings
	}
	day := func(after int) string { return answer.At.UTC().AddDate(0, 0, after).Format(time.DateOnly) }
	nits := slices.Clone(answer.Findings)
	for i, nit := range nits {
		nits[i].Owner = cmp.Or(nit.Owner, d.pull.Author.String())
		nits[i].NextAction = fmt.Sprintf("%s (report by %s; convert or close by %s)", words.Clip(cmp.Or(nit.NextAction, "Fix it"), 300), day(nitReportDays), day(nitCloseDays))
	}
	return nits
}

// publishAnswer shows on the pull request what would otherwise be seen nowhere:
// the review of a reviewer without an inbox, and the questions of one with.
func (d *decider) publishAnswer(s *seat) *ruling {
	v := going(WaitingReview, "Showing what %s said of %s.", s.title(), d.short())
	if s.Channel.Inbox {
		return d.relayMail(v, s)
	}
	answer := d.answer(s)
	if !d.stands(s.Reviewer, answer) {
		return nil
	}
	findings := d.found(func(f *Finding) bool { return f.Reviewer == s.Name })
	m := Message{Marker: answerMarker(answer), Text: fmt.Sprintf("**Review of %s by %s:** %s, with %s.",
		d.short(), s.title(), map[review.Conclusion]string{review.Pass: "passed", review.Fail: "changes needed"}[answer.Conclusion], words.Count(len(findings), "finding"))}
	if answer.Summary != "" {
		m.Quotes = []Quote{{Heading: "Summary", Text: answer.Summary}}
	}
	for _, f := range findings {
		m.Quotes = append(m.Quotes, Quote{Heading: f.heading() + ", " + string(f.Severity), Text: f.Body})
	}
	return d.say(v, "the review by "+s.title(), m)
}

func (d *decider) relayMail(v *ruling, s *seat) *ruling {
	if s.record.Key == "" {
		return nil
	}
	for _, note := range d.mail(s).Notes {
		if !note.Question {
			continue
		}
		m := Message{
			Marker: Marker{KindQuestion, "question-" + digest(12, s.Name, note.ID)},
			Text:   s.title() + " has a question for a person, who can reply through its inbox: " + Quoted(note.Text),
		}
		if wait := d.say(v, "a reviewer's question", m); wait != nil {
			return wait
		}
	}
	if s.stance == Overdue && s.turn.Asked[AfterSilence] >= d.policy.ReviewRetries {
		return d.tell(v, s, review.TimedOut)
	}
	return nil
}

// tell gives news to a reviewer with an inbox, once. It gives nil when that is done.
func (d *decider) tell(v *ruling, s *seat, kind review.NewsKind) *ruling {
	key := string(kind) + "-" + s.record.Key
	if !s.Channel.Inbox || s.record.Key == "" || slices.Contains(d.state.Said, key) {
		return nil
	}
	switch result, tried := d.facts.Results[key]; {
	case tried && result.Setup != "":
		return d.needsSetup("%s cannot be told that the pull request is %s: %s.", s.title(), kind, Quoted(result.Setup))
	case tried:
		d.said(key)
		return nil
	}
	news := review.News{Conversation: d.talkWith(s), Kind: kind, Key: s.record.Key, Head: d.pull.Head}
	if d.pull.Merge != nil {
		news.Commit = d.pull.Merge.Commit
	}
	if answer := d.answer(s); answer != nil && answer.Conclusion == review.Pass {
		news.Nits = d.adopted(s.Reviewer, answer)
	}
	if d.state.FollowUp != nil {
		news.FollowUp = d.state.FollowUp.URL
	}
	return v.doing(Tell{ID(key), s.Name, news})
}

// park tells each reviewer who has passed this head that a maintainer holds it. The hold stays the outcome.
func (d *decider) park(v *ruling) *ruling {
	wait := d.tellAll(v, review.Parked, func(s *seat) bool {
		answer := d.answer(s)
		return answer != nil && answer.Conclusion == review.Pass && d.stands(s.Reviewer, answer)
	})
	if wait != nil && wait.effect == nil {
		d.note(wait.next)
	}
	return v
}

// tellAll gives news to each reviewer that passes a test.
func (d *decider) tellAll(v *ruling, kind review.NewsKind, test func(*seat) bool) *ruling {
	for i := range d.policy.Reviewers {
		if s := d.sit(&d.policy.Reviewers[i]); s.Channel.Inbox && test(s) {
			if wait := d.tell(v, s, kind); wait != nil {
				return wait
			}
		}
	}
	return nil
}
