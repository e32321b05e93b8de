package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file keeps someone else's edit of a post from approving, commanding or removing a finding.

// undoOthersEdits amends the claims of a text that its author wrote on top of someone else's edit, since saving that does not
// make it theirs. A preset writes its whole text afresh.
func (r *reader) undoOthersEdits(p *post, by *Author, claims []*claim) []*claim {
	underOwn := func(f *fetcher) []pr.Revision {
		all := f.revisions(p)
		for len(all) > 0 && p.isOthers(all[len(all)-1]) {
			all = all[:len(all)-1]
		}
		return all
	}
	tampered := func(f *fetcher) bool { return slices.ContainsFunc(underOwn(f), p.isOthers) }
	if p.EditedAt.IsZero() || by.Preset != nil || by.Is(r.pull.Viewer) || !answer(r.Inquiry, p.question("edited by another"), tampered) {
		return claims
	}
	f := &fetcher{Facts: r.sources.Facts, pull: r.pull}
	revisions := underOwn(f)
	r.Missing = append(r.Missing, f.lacks...)
	for i := 1; i < len(revisions)-1; i++ {
		before, others := revisions[i-1], revisions[i]
		if !p.isOthers(others) {
			continue
		} else if others.Lost {
			// Any of what is there now may have come from it.
			others = revisions[len(revisions)-1]
		}
		had := r.unreadable(p, by)
		if !before.Lost {
			had = r.claimsIn(p, by, before.Body)
		}
		claims = r.undoEdit(p, by, claims, had, r.claimsIn(p, by, others.Body))
	}
	return claims
}

// undoEdit takes out of some claims what one edit brought in to ease the review, and puts back what it removed that stood against it.
// Only an assent that its author has since put into other words is theirs, and then replaces what they had said.
func (r *reader) undoEdit(p *post, by *Author, claims, before, after []*claim) []*claim {
	comesFrom := func(c *claim, others []*claim) bool { return r.forerunner(p, by, c, others) != nil }
	outlives := func(c *claim, later []*claim) bool {
		return slices.ContainsFunc(later, func(heir *claim) bool { return comesFrom(heir, []*claim{c}) })
	}
	reworded := slices.ContainsFunc(claims, func(c *claim) bool {
		return c.Kind.IsAssent() && c.Kind.IsStatement() && !c.Formal && slices.ContainsFunc(after, func(others *claim) bool {
			return others.Kind.IsStatement() && isReworded(others.Text, c.Text)
		})
	})
	var kept []*claim
	for _, c := range before {
		if !reworded && !outlives(c, after) && !outlives(c, claims) {
			kept = append(kept, c.ifAgainst()...)
		}
	}
	for _, c := range claims {
		eases := (c.Kind.IsAssent() && !c.Formal && !reworded) || c.Kind == Order || c.Kind == Answer
		if !eases || !comesFrom(c, after) || comesFrom(c, before) {
			kept = append(kept, c)
		} else if c.Kind.IsStatement() {
			c.Kind = Unclear
			kept = append(kept, c)
		}
	}
	return kept
}

// isReworded reports whether an edit left no line of a text as it was, and did more than mend a typo.
func isReworded(before, after string) bool {
	kept := func(line string) bool {
		return strings.TrimSpace(line) != "" && slices.Contains(strings.Split(after, "\n"), line)
	}
	removed, _ := edited(before, after)
	return removed != "" && !onlyMendsTypo(before, after) && !slices.ContainsFunc(strings.Split(before, "\n"), kept)
}

// ifAgainst returns a claim that makes the verdict stricter. A statement comes back as an Aside, since its post has another.
func (c *claim) ifAgainst() []*claim {
	switch {
	case c.Finding != nil, c.Kind == Doubt, c.Kind == Aside, c.Kind == Order && c.Command.Verb == Pause:
		return []*claim{c}
	case !c.Kind.IsStatement(), c.Kind.IsAssent(), c.Reading.Tone.SmallTalk:
		return nil
	}
	doubts := c.Kind == Object || (c.Reading.Tone.Doubts && !c.Reading.Tone.Holds)
	return []*claim{{Event: Event{Kind: Aside, Reading: c.Reading, Doubts: doubts, Text: c.Text}, wording: c.Text}}
}

// unreadable returns what is left of a post that someone else rewrote, and whose own text GitHub no longer has.
// It may have been a finding, or a person's word not to merge, so it blocks until someone looks.
func (r *reader) unreadable(p *post, by *Author) []*claim {
	at := Position{At: p.At}
	claims := []*claim{{Event: Event{Kind: Unclear, At: at, Reading: &review.Reading{Label: review.Ambiguous}}}}
	if p.formal == pr.ChangesRequested {
		claims[0].Kind, claims[0].Formal = RequestChanges, true
	}
	if by.Is(r.pull.Viewer) || (by.OnlyAuthor && p.thread != nil) {
		return claims
	}
	f := &Finding{Finding: review.Finding{Severity: review.Blocker, Body: p.Body}, IDs: []string{threadID(p.ID)}, Vague: true}
	kind := Raise
	if p.thread != nil {
		f.Path, f.Line = p.thread.Path, p.thread.Line
	} else if !by.App {
		kind = Hold
	}
	return append([]*claim{{Event: Event{Kind: kind, At: at, Finding: f}, name: f.IDs[0]}}, claims...)
}
