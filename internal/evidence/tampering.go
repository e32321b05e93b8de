package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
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
	if p.EditedAt.IsZero() || by.Preset != nil || (by.App && by.Is(r.pull.Viewer)) || !answer(r.Inquiry, p.question("edited by another"), tampered) {
		return claims
	}
	f := &fetcher{Facts: r.sources.Facts, pull: r.pull}
	revisions := underOwn(f)
	r.Missing = append(r.Missing, f.lacks...)
	// Each turn takes one run of others' revisions, with the author's before it and the author's last after it.
	for {
		first := slices.IndexFunc(revisions, p.isOthers)
		if first < 1 {
			return claims
		}
		end := first + slices.IndexFunc(revisions[first:], func(each pr.Revision) bool { return !p.isOthers(each) })
		before, others := revisions[first-1], revisions[end-1]
		revisions = revisions[end:]
		own := revisions[len(revisions)-1]
		if next := slices.IndexFunc(revisions, p.isOthers); next > 0 {
			own = revisions[next-1]
		}
		if others.Lost {
			// Any of what came next may be theirs.
			others = own
		}
		if before.Lost {
			claims = r.undoEdit(p, by, claims, r.unreadable(p, by), r.claimsIn(p, by, others.Body))
		} else if own.Lost || !adopts(before.Body, others.Body, own.Body) {
			claims = r.undoEdit(p, by, claims, r.claimsIn(p, by, before.Body), r.claimsIn(p, by, others.Body))
		}
	}
}

// adopts reports whether an author has made the text their own again after another's edit: by writing
// it afresh, or by changing the very words that the other had put in.
func adopts(before, others, own string) bool {
	_, brought := edited(before, others)
	changed, _ := edited(others, own)
	theirs, now := words.Bare(others), words.Bare(own)
	isLeft := func(word string) bool {
		return slices.ContainsFunc(now, func(other string) bool { return other == word || (len(theirs) < 3 && isSlip(word, other)) })
	}
	left := slices.DeleteFunc(slices.Clone(theirs), func(word string) bool { return !isLeft(word) })
	afresh := len(left)*3 <= len(theirs) && (brought == "" || !strings.Contains(own, brought))
	return !onlyMendsTypo(others, own) && (afresh || (brought != "" && changed == brought))
}

// undoEdit takes out of some claims what one edit brought in to ease the review, and puts back what it removed that stood against it.
func (r *reader) undoEdit(p *post, by *Author, claims, before, after []*claim) []*claim {
	comesFrom := func(c *claim, earlier []*claim) bool { return r.forerunner(p, by, c, earlier) != nil }
	outlives := func(c *claim, later []*claim) bool {
		return slices.ContainsFunc(later, func(heir *claim) bool { return comesFrom(heir, []*claim{c}) })
	}
	var kept []*claim
	for _, c := range before {
		if !outlives(c, after) && !outlives(c, claims) {
			kept = append(kept, c.ifAgainst()...)
		}
	}
	// A comment in a thread is one finding.
	restored := p.thread != nil && slices.ContainsFunc(kept, func(c *claim) bool { return c.Kind == Raise })
	for _, c := range claims {
		eases := (c.Kind.IsAssent() && !c.Formal) || c.Kind == Order || c.Kind == Answer
		switch {
		case c.Kind == Raise && restored && c.Finding.Severity == review.Blocker:
			kept = append(slices.DeleteFunc(kept, func(old *claim) bool { return old.Kind == Raise }), c)
		case c.Kind == Raise && restored:
		case !eases || !comesFrom(c, after) || comesFrom(c, before):
			kept = append(kept, c)
		case c.Kind.IsStatement():
			c.Kind = Unclear
			kept = append(kept, c)
		}
	}
	return kept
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
	if by.Is(r.pull.Viewer) {
		return claims
	}
	f := &Finding{Finding: review.Finding{Severity: review.Blocker, Body: p.Body}, IDs: []string{threadID(p.ID)}, Vague: true}
	kind := Raise
	if p.thread != nil && !by.OnlyAuthor {
		f.Path, f.Line = p.thread.Path, p.thread.Line
	} else if !by.App {
		kind = Hold
	}
	return append([]*claim{{Event: Event{Kind: kind, At: at, Finding: f}, name: f.IDs[0]}}, claims...)
}
