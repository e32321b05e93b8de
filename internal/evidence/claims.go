package evidence

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file reads one revision of a post.

// claim is an event as one revision of a post makes it, before it is dated.
type claim struct {
	Event
	// key is the same in two revisions that make the same claim. If wording is set, that must be much the same too.
	key, wording string
	// named is the commit that the text names.
	named string
	// name is the claim's id or key as this revision has it.
	name string
}

// claimsIn returns what one revision of a post says.
func (r *reader) claimsIn(p *post, by *Author, body string) []*claim {
	ours := p.Author.Is(r.pull.Viewer) || by.IsActor
	// What we posted under an earlier token raises nothing. It closes nothing either, as only the state vouches for it.
	wasOurs := ours || ((p.surface == onComment || p.reply) && slices.ContainsFunc(r.sources.FormerActors, p.Author.Is))
	switch marker, marked := markerOf(body); {
	case marked && ours, isState(body) && p.surface == onComment:
		return append(ownClaims(marker, body), r.holdAddedByHand(p, by, body)...)
	case marked && wasOurs:
		return r.holdAddedByHand(p, by, body)
	}
	var claims []*claim
	if asks := r.triggered(body); len(asks) > 0 && p.surface == onComment {
		claims = []*claim{{Event: Event{Kind: Request, Asks: asks}, key: strings.Join(asks, ",")}}
	}
	if wasOurs && p.surface == onComment && IsOwnRequest(body) {
		// What follows the command in our own request quotes other people. Its reviewer may since have been dropped.
		return append(claims, r.holdAddedByHand(p, by, body)...)
	} else if claims != nil {
		return slices.Concat(claims, r.commandsIn(p, by, body), r.besideTrigger(p, by, body))
	}
	claims = r.commandsIn(p, by, body)
	text := review.WithoutCommands(body, r.policy.Commands())
	if len(claims) > 0 && strings.TrimSpace(text) == "" && (p.surface != onReview || (p.formal == pr.Commented && !p.hasThreads)) {
		return claims
	}
	return append(claims, r.statementIn(p, by, text)...)
}

// IsOwnRequest reports whether a trigger has our clarification or rebuttal below it. The actor may be a person who also writes by hand.
func IsOwnRequest(body string) bool {
	return strings.Contains(body, "\n\nPlease clarify your review of `") || strings.Contains(body, "\n\nNothing was changed for the findings below. ")
}

// triggered names the reviewers that a comment asks.
func (r *reader) triggered(body string) []string {
	var names []string
	for i := range r.panel.Reviewers {
		if reviewer := &r.panel.Reviewers[i]; reviewer.TriggeredBy(body) {
			names = append(names, reviewer.Name)
		}
	}
	return names
}

// statementIn returns a text's findings, its word on the merge, and last its statement.
func (r *reader) statementIn(p *post, by *Author, text string) []*claim {
	reading := r.sources.Facts.Classify(by.Preset, p.surface, text)
	onMerge := r.wordOnMerge(p, by, reading, text)
	onlyAuthor := by.OnlyAuthor && !r.wasAdmitted(p.ID)
	if by.Is(r.pull.Author) && p.reply {
		answers, reviews := true, false
		if !onlyAuthor {
			answers, reviews = r.rolesInReply(p, reading)
		}
		if answers {
			onMerge = append(onMerge, authorsAnswer(reading, text, r.followsQuestion(p)))
		}
		if !reviews {
			return append(onMerge, &claim{Event: Event{Kind: Notice, Reading: reading, Text: text}})
		}
	}
	var findings []*claim
	if !onlyAuthor {
		findings = r.findingsIn(p, by, reading, text)
	}
	statement := statementOf(p, by, reading, text, findings)
	if !onlyAuthor && statement.Kind != RequestChanges {
		findings = append(findings, r.objectionsIn(p, reading)...)
	}
	return slices.Concat(findings, onMerge, r.doubtsInFormal(p, by, statement), []*claim{statement})
}

// wordOnMerge returns the hold or the go-ahead in a text, or the words by which the pull request's author, whose
// statements are ignored, may take a go-ahead or a command back.
func (r *reader) wordOnMerge(p *post, by *Author, reading *review.Reading, text string) []*claim {
	switch tone := reading.Tone; {
	case by.App && !by.Is(r.pull.Author) && !appMayHold(p, by, reading):
	case tone.Holds, by.OnlyAuthor && !by.App && tone.BeforeMerge && reading.Label == review.Feedback:
		// The author raises no findings, so what they want done first is a hold.
		id := words.Digest(6, "hold", string(p.surface), strconv.FormatInt(p.ID, 10))
		hold := &Finding{Finding: review.Finding{Severity: review.Blocker, Body: text}, IDs: []string{id}}
		return []*claim{{Event: Event{Kind: Hold, Finding: hold, Text: text}, wording: text}}
	case tone.Releases:
		return []*claim{{Event: Event{Kind: Release, Reading: reading, Text: text}}}
	case by.OnlyAuthor:
		return r.asideIn(p, by, text, asProse)
	}
	return nil
}

// statementOf returns the one claim that stands for a whole text.
func statementOf(p *post, by *Author, reading *review.Reading, text string, findings []*claim) *claim {
	c := &claim{Event: Event{Kind: kindOf(p, reading, findings), Reading: reading, Text: text}, key: reading.Commit, named: reading.Commit}
	c.Formal = c.Kind == RequestChanges || (c.Kind == Approve && p.formal == pr.Approved)
	c.maySumUpNits = by.Preset != nil && maySumUpNits(p, c, findings)
	switch {
	case c.Kind == Approve && by.IsBot(), c.maySumUpNits:
		c.key += " " + reading.From + " " + strconv.FormatBool(reading.OnlyNew)
	case c.Kind == Unclear, (c.Kind == Nitpick || c.Kind == Notice) && !by.IsBot() && !by.OnlyAuthor:
		c.wording = text
	}
	return c
}

// doubtsInFormal returns the second thoughts in a formal review, whose kind and date its words cannot change.
func (r *reader) doubtsInFormal(p *post, by *Author, statement *claim) []*claim {
	reading := statement.Reading
	tone := reading.Tone
	// A new finding is no retraction. But a fault that is a mere remark has no other way to count.
	isRemark := len(by.Reviewers) == 0 && r.policy.NamesReviewers() && !by.App
	switch {
	case !statement.Formal, tone.Holds, statement.Kind == RequestChanges && p.EditedAt.IsZero():
	case by.IsBot() && (!tone.Retracts || reading.Verdict):
	case tone.Doubts, tone.Persists, isRemark && tone.Insists && statement.Kind == Approve:
		return []*claim{{Event: Event{Kind: Doubt, Reading: reading, Text: statement.Text}, wording: statement.Text}}
	}
	return nil
}

// appMayHold reports whether an app's text can be a hold or a go-ahead. A thread, and a preset's verdict, block by themselves.
func appMayHold(p *post, by *Author, reading *review.Reading) bool {
	return p.surface != onInline && (by.Preset == nil || (!reading.Verdict && (reading.Label == review.Ambiguous || reading.Label == review.Feedback)))
}

// rolesInReply says whether an author who is also a reviewer replies as the one, the other or both. Whether what
// reads as a finding only answers another's is for the verdict to say, which knows what was still open.
func (r *reader) rolesInReply(p *post, reading *review.Reading) (answers, reviews bool) {
	followsOther := slices.ContainsFunc(p.thread.Comments, func(c pr.Inline) bool {
		by := r.author(c.Author)
		return !c.At.After(p.At) && !by.Is(p.Author) && (by.Trusted || by.App)
	})
	tone := reading.Tone
	if !followsOther || tone.Persists {
		return false, true
	}
	inOwnThread := p.thread.Comments[0].Author.Is(p.Author)
	return true, reading.Label == review.Feedback || tone.Insists || tone.Broken || tone.Doubts || (inOwnThread && (tone.Withdraws || reading.Label == review.Approval))
}

func kindOf(p *post, reading *review.Reading, findings []*claim) Kind {
	blocks := slices.ContainsFunc(findings, func(c *claim) bool { return c.Finding.Severity == review.Blocker && !c.Finding.Vague })
	switch label := reading.Label; {
	case p.formal == pr.ChangesRequested:
		return RequestChanges
	case p.formal == pr.Approved && !reading.Cursory:
		return Approve
	case blocks:
		return Object
	case reading.Working:
		return Working
	case reading.Refused:
		return Refusal
	case label == review.Unavailable:
		return Outage
	case p.reply && (reading.Tone.Withdraws || label == review.Approval):
		return Withdraw
	case label == review.Approval && !reading.Cursory && p.surface != onInline:
		return Approve
	case label == review.Feedback && len(findings) == 0:
		return Object
	case label == review.Feedback, label == review.Nit:
		return Nitpick
	case label == review.Ambiguous:
		return Unclear
	}
	return Notice
}

// followsQuestion reports whether a reply is the first to a question such as "Is this intended?"
func (r *reader) followsQuestion(p *post) bool {
	comments := p.thread.Comments
	return len(comments) > 1 && comments[1].ID == p.ID && r.sources.Facts.Classify(nil, onInline, comments[0].Body).Tone.AsksYesOrNo
}

// authorsAnswer reads the author's reply in a thread: a dispute, unless it only acknowledges. To a question, "Yes" does more.
func authorsAnswer(reading *review.Reading, text string, toQuestion bool) *claim {
	reply := &Reply{Action: review.Disputed}
	if tone := reading.Tone; ((tone.Acknowledges || tone.SmallTalk) && !tone.Defends && (!toQuestion || !tone.Nods)) || strings.TrimSpace(text) == "" {
		reply.Action = ""
	}
	return &claim{Event: Event{Kind: Answer, Reply: reply, Reading: reading, Text: text}, key: string(reply.Action) + " " + strconv.FormatBool(reading.Tone.Proposes)}
}
