package verdict

import (
	"slices"

	"reviewloop/internal/evidence"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file holds the one rule for what an account's later words do to its assent: an approval, a go-ahead,
// or a command that merges, waives or accepts.

// fate is what has become of an assent. A later fate is worse, and the worst counts.
type fate int

const (
	stands fate = iota
	// overtaken means that its author has since found something new, or said more. It no longer
	// lets the head merge, but the findings that it closed and the hold that it lifted stay so.
	overtaken
	// retracted means that it was doubted, dismissed or taken back. It counts for nothing.
	retracted
)

// fateOf returns what has become of an assent, given all that its author has said.
func (j *judge) fateOf(assent *evidence.Event, said []*evidence.Event) fate {
	worst := stands
	for _, e := range said {
		worst = max(worst, j.effectOf(e, assent))
	}
	return worst
}

// effectOf says what one of an account's events does to its assent.
func (j *judge) effectOf(e, assent *evidence.Event) fate {
	// What shares its second may have come after it. Words were weighed with the rest of their post, but for holds and commands.
	weighed := e.Kind != evidence.Hold && e.Kind != evidence.Aside && assent.Kind != evidence.Order
	if e == assent || assent.After(e) || (weighed && e.SharesPost(assent) && e.At.At.Equal(assent.At.At)) {
		return stands
	}
	if e.Kind.IsStatement() && e.Reading.Tone.Rejects && !j.isOfOlderCode(e, assent) {
		return retracted
	}
	switch e.Kind {
	case evidence.Dismissed:
		return retracted
	case evidence.Doubt:
		// A dismissal takes the words that went with that approval, but leaves another formal one.
		return retracted.when(e.Source.Medium != evidence.InTimeline || !assent.Formal)
	case evidence.Hold:
		return retracted.when(!j.isLifted(j.findingOf(e)))
	case evidence.Aside:
		// Where a preset answers through a person's account, that person's commands say nothing of its verdict.
		ownVerdict := e.By.IsBot() && assent.Reading != nil && assent.Reading.Verdict
		return max(retracted.when(e.Doubts), effectOfUnknownWords(e, assent).when(!ownVerdict && !e.Reading.Tone.SmallTalk))
	case evidence.RequestChanges:
		return overtaken
	case evidence.Raise:
		return overtaken.when(e.Finding.Severity == review.Blocker && !e.Finding.Vague && !j.isOfOlderCode(e, assent))
	case evidence.Object:
		return j.effectOfObjection(e, assent)
	case evidence.Unclear, evidence.Nitpick, evidence.Notice, evidence.Working, evidence.Outage, evidence.Refusal:
		return j.effectOfTalk(e, assent)
	}
	return stands
}

func (f fate) when(applies bool) fate {
	if applies {
		return f
	}
	return stands
}

// effectOfObjection is effectOf for a statement with a blocker. A new finding is no retraction, and a hold speaks for itself.
func (j *judge) effectOfObjection(e, assent *evidence.Event) fate {
	switch tone := e.Reading.Tone; {
	case j.isOfOlderCode(e, assent):
		return stands
	case (tone.Retracts || (tone.Persists && e.Source.Thread == nil)) && !tone.Holds && !e.Reading.Verdict:
		return retracted
	case e.By.Preset == nil && !tone.Holds && (tone.Doubts || !j.raisesFinding(e)):
		// An objection that is no finding, as an unnamed writer's comment, has no other way to count.
		return retracted
	case assent.OnlyNits && e.Source.Surface == review.OnComment && e.Reading.Verdict && len(e.Reading.Findings) == 0:
		// A bot's summary that only says "there are findings" adds nothing to its review with nits.
		return stands
	}
	return overtaken
}

// raisesFinding reports whether a statement's own text has a finding that counts.
func (j *judge) raisesFinding(statement *evidence.Event) bool {
	return slices.ContainsFunc(j.byAuthor[statement.By], func(e *evidence.Event) bool {
		return e.Kind == evidence.Raise && e.Source.ID == statement.Source.ID && e.Source.Surface == statement.Source.Surface
	})
}

// effectOfTalk is effectOf for a statement that neither assents nor objects.
// Approval words fall to whatever is not known to be small talk, and any other assent to a doubt.
func (j *judge) effectOfTalk(e, assent *evidence.Event) fate {
	switch tone := e.Reading.Tone; {
	case e.Seconds:
		return retracted
	case tone.Holds && !e.By.App, tone.SmallTalk, tone.Releases, e.Text == "":
		return stands
	case e.By.IsBot() && (!isInWords(assent) || assent.Reading.Verdict || (e.By.App && e.By.Preset != nil)):
		// A bot's reply in a thread is chat, unless it goes back on something outright.
		chat := e.Source.IsReply && !tone.Retracts && !tone.Holds
		doubts := e.Kind == evidence.Unclear && !chat && !j.isOfOlderCode(e, assent) && (isInWords(assent) || tone.Doubts || e.Reading.Verdict)
		return max(overtaken.when(doubts), retracted.when(doubts && (e.Commits.MayBe(assent.Commits.Newest) || tone.Retracts)))
	case tone.Doubts:
		return retracted
	case e.Source.IsReply && (tone.Agrees || tone.Acknowledges):
		return stands
	}
	return effectOfUnknownWords(e, assent)
}

// effectOfUnknownWords is effectOf for words that are neither small talk nor a doubt. Only on what may be the same code are they a retraction.
func effectOfUnknownWords(e, assent *evidence.Event) fate {
	switch {
	case !isInWords(assent):
		return stands
	case (e.Commits.Newest == "" || e.Commits.MayBe(assent.Commits.Newest)) && e.Kind != evidence.Nitpick:
		return retracted
	}
	return overtaken
}

// isInWords reports whether an assent is mere approval words, such as "LGTM", and not a button, a command or an outright go-ahead.
func isInWords(assent *evidence.Event) bool {
	return assent.Kind.IsAssent() && !assent.Formal && (assent.Kind == evidence.Approve || !assent.Reading.Tone.Releases)
}

// isOfOlderCode reports whether an event is a bot's late review of an older commit, which says nothing of the one that it approved.
// Two commits that were both rewritten have no order.
func (j *judge) isOfOlderCode(e, assent *evidence.Event) bool {
	index := func(of *evidence.Event) int {
		return slices.IndexFunc(j.pull.Commits, func(c pr.Commit) bool { return c.SHA == of.Commits.Newest })
	}
	return e.By.IsBot() && e.Commits.Named && !e.Commits.MayBe(assent.Commits.Newest) && !e.Commits.Are(j.pull.Head) && index(e) < index(assent)
}
