package evidence

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// findingsIn returns a Raise for each finding in a text.
func (r *reader) findingsIn(p *post, by *Author, reading *review.Reading, text string) []*claim {
	if p.thread != nil {
		return r.threadFinding(p, by, reading, text)
	}
	found := reading.Findings
	if p.formal == pr.ChangesRequested && len(found) == 0 && !p.hasThreads && strings.TrimSpace(text) != "" && !reading.Tone.Holds && !reading.Tone.SmallTalk {
		found = []review.Finding{{Severity: review.Blocker, Body: text}}
	}
	// Words such as "This is wrong" report a fault, though they name no change.
	reportsFault := reading.Tone.Broken && reading.Label == review.Ambiguous && !reading.Verdict
	// A formal change request stands by itself, and a preset's summary has its own rule.
	rejects := reading.Tone.Rejects && p.formal != pr.ChangesRequested && len(reading.Objections) == 0
	vague := len(found) == 0 && (reportsFault || rejects)
	if vague {
		found = []review.Finding{{Severity: review.Blocker, Body: text}}
	}
	var claims []*claim
	for _, f := range found {
		id := p.idOf(f)
		if slices.ContainsFunc(claims, func(c *claim) bool { return c.name == id && review.ShowOtherCode(c.Finding.Finding, f) }) {
			id = words.Digest(6, id, f.Body)
		}
		if p.formal == pr.Approved && by.Preset == nil && !reading.Tone.Insists && !reading.Tone.Broken && !reading.Verdict && f.Level == "" {
			// A person who presses Approve means a mere suggestion beside it as a nit.
			f.Severity = review.Minor
		}
		c := r.raise(f, id)
		c.named, c.Finding.Vague, c.Finding.Persists = reading.Commit, vague, reading.Tone.Persists
		c.Finding.beforeMerge = reading.Tone.BeforeMerge && f.Severity == review.Blocker && !by.App
		claims = append(claims, c)
	}
	return claims
}

// objectionsIn returns a Raise for each thing that a preset's summary says against the change. It names no change, so no fixer gets it.
func (r *reader) objectionsIn(p *post, reading *review.Reading) []*claim {
	var claims []*claim
	for _, objection := range reading.Objections {
		f := review.Finding{Severity: review.Blocker, Body: objection}
		c := r.raise(f, words.Digest(6, "objection", p.idOf(f)))
		c.key, c.named, c.Finding.Vague, c.Finding.sumsUp = "objection", reading.Commit, true, true
		tone := r.sources.Facts.Classify(nil, p.surface, objection).Tone
		c.Finding.ofWhole = tone.Holds || tone.Persists
		claims = append(claims, c)
	}
	return claims
}

// idOf returns the id of a finding that has no thread.
func (p *post) idOf(f review.Finding) string {
	return words.Digest(6, string(p.surface), strconv.FormatInt(p.ID, 10), review.Fingerprint(f))
}

// threadFinding returns the one finding that a comment in a thread can be.
func (r *reader) threadFinding(p *post, by *Author, reading *review.Reading, text string) []*claim {
	f := review.Finding{Severity: review.Blocker, Path: p.thread.Path, Line: p.thread.Line, Body: text}
	if len(reading.Findings) > 0 {
		f.Level = reading.Findings[0].Level
	}
	_, suggests := review.Suggestion(text)
	vague := reading.Label == review.Ambiguous && !suggests
	seemsNotice := reading.Label == review.Unavailable || (reading.Label == review.Boilerplate && !reading.Tone.SmallTalk && !reading.Tone.Withdraws)
	switch tone := reading.Tone; {
	case !p.reply && !by.IsBot() && (tone.Aimless || seemsNotice):
		// A person opens a thread for a reason, and this is not praise.
		vague = true
	case p.reply && tone.Withdraws, reading.Label != review.Feedback && reading.Label != review.Nit && reading.Label != review.Ambiguous:
		return nil
	case reading.Label == review.Nit:
		f.Severity = review.Minor
	case vague && (tone.Holds && !by.App):
		return nil
	case vague && p.reply && !tone.Doubts && (tone.SmallTalk || tone.Agrees || tone.Acknowledges || by.IsBot() || !r.questionsOurFix(p)):
		// Most replies are talk among those in the thread.
		return nil
	}
	c := r.raise(f, threadID(p.ID))
	c.Finding.Vague = vague
	if r.isFirstInAuthorsThread(p) {
		// Earlier releases showed it under the thread's id.
		c.name = threadID(p.thread.Comments[0].ID)
	}
	return []*claim{c}
}

// isFirstInAuthorsThread reports whether only the author, whose words are no findings, has spoken before a reply.
func (r *reader) isFirstInAuthorsThread(p *post) bool {
	comments := p.thread.Comments
	i := slices.IndexFunc(comments, func(c pr.Inline) bool { return !c.Author.Is(r.pull.Author) })
	return i > 0 && comments[i].ID == p.ID && r.author(comments[0].Author).OnlyAuthor && !r.wasAdmitted(comments[0].ID)
}

func threadID(comment int64) string { return words.Digest(6, "thread", strconv.FormatInt(comment, 10)) }

// questionsOurFix reports whether a reply is by the thread's opener and follows our word that it is fixed.
func (r *reader) questionsOurFix(p *post) bool {
	return p.thread.Comments[0].Author.Is(p.Author) && slices.ContainsFunc(p.thread.Comments, func(c pr.Inline) bool {
		marker, _ := markerOf(c.Body)
		return c.ID < p.ID && marker.Kind == PostKind(review.Fixed)
	})
}

// raise makes a finding block, or not, by block-on.
func (r *reader) raise(f review.Finding, id string) *claim {
	wording, key, calledBlocker := f.Body, string(f.Severity)+" "+f.Path, f.Severity == review.Blocker
	if f.Level.Below(r.policy.BlockOn) {
		f.Severity = review.Minor
	} else if f.Level != "" && r.policy.BlockOn != "" {
		f.Severity = review.Blocker
	}
	return &claim{Event: Event{Kind: Raise, Finding: &Finding{Finding: f, CalledBlocker: calledBlocker}, Text: f.Body}, key: key, wording: wording, name: id}
}
