package evidence

import (
	"cmp"
	"slices"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file keeps someone else's edit of a post from approving, commanding or removing a finding.

// wasEditedByAnother reports whether someone else's edit may show in a post.
func (r *reader) wasEditedByAnother(p *post, by *Author) bool {
	if p.Tampered() || p.EditedAt.IsZero() || r.writesAfresh(p, by) {
		return p.Tampered()
	}
	return answer(r.Inquiry, p.question("edited by another"), func(f *fetcher) bool { return slices.ContainsFunc(f.revisions(p), p.isOthers) })
}

// writesAfresh reports whether each edit by a post's author replaces the whole text, as with a preset's summary or a comment of ours.
func (r *reader) writesAfresh(p *post, by *Author) bool {
	return by.App && p.surface == onComment && (by.Preset != nil || by.Is(r.pull.Viewer))
}

// despiteOthersEdits returns the claims of the last text that was wholly its author's. What they have
// since written on top of another's edit can only make that stricter.
func (r *reader) despiteOthersEdits(p *post, by *Author) []*claim {
	// The texts are too long to cache, so this takes a request on every tick.
	f := &fetcher{Facts: r.sources.Facts, pull: r.pull}
	own, clean := f.ownRevisions(p), lastClean(p, f.revisions(p))
	r.Missing = append(r.Missing, f.lacks...)
	last := own[len(own)-1]
	if last.Lost {
		return r.unreadable(p, by)
	}
	latest := r.claimsIn(p, by, last.Body)
	if clean == last || r.writesAfresh(p, by) {
		return r.dated(p, by, latest, last.At)
	}
	claims := r.unreadable(p, by)
	if !clean.Lost {
		claims = r.dated(p, by, r.withoutWithdrawn(p, by, r.claimsIn(p, by, clean.Body), latest), clean.At)
	}
	var added []*claim
	for _, c := range latest {
		if r.forerunner(p, by, c, claims) == nil {
			added = append(added, c.ifAgainst()...)
		}
	}
	if i := slices.IndexFunc(added, (*claim).isRaise); i >= 0 && p.thread != nil && slices.ContainsFunc(claims, (*claim).isRaise) {
		// A comment in a thread is one finding.
		if added[i].Finding.Severity == review.Blocker {
			claims = slices.DeleteFunc(claims, (*claim).isRaise)
		} else {
			added = slices.Delete(added, i, i+1)
		}
	}
	return append(r.dated(p, by, added, last.At), claims...)
}

func (c *claim) isRaise() bool { return c.Kind == Raise }

// lastClean returns the last revision that holds nothing of another's, or that its author has made their own again.
func lastClean(p *post, revisions []pr.Revision) pr.Revision {
	clean, others := pr.Revision{Lost: true}, (*pr.Revision)(nil)
	for _, revision := range revisions {
		if p.isOthers(revision) {
			others = &revision
		} else if others == nil || (!others.Lost && !revision.Lost && adopts(clean.Body, others.Body, revision.Body)) {
			clean, others = revision, nil
		}
	}
	return clean
}

// adopts reports whether an author has made the text their own again after another's edit: by putting
// new words in place of those that the other brought in or, if there were none, in place of all.
func adopts(before, others, own string) bool {
	_, brought := edited(before, others)
	_, wrote := edited(others, own)
	mostlyGone := func(text, in string) bool {
		all, now := words.Bare(text), words.Bare(in)
		return len(slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !slices.Contains(now, word) }))*3 <= len(all)
	}
	return wrote != "" && !onlyMendsTypo(others, own) && mostlyGone(cmp.Or(brought, others), own) && mostlyGone(wrote, others)
}

// withoutWithdrawn takes out of some claims the assents, commands and answers that a later text no longer has.
func (r *reader) withoutWithdrawn(p *post, by *Author, claims, later []*claim) []*claim {
	var kept []*claim
	for _, c := range claims {
		outlives := slices.ContainsFunc(later, func(heir *claim) bool { return r.forerunner(p, by, heir, []*claim{c}) != nil })
		if c.eases() && !outlives && c.Kind.IsStatement() {
			c.Kind = Unclear
		}
		if !c.eases() || outlives {
			kept = append(kept, c)
		}
	}
	return kept
}

// ifAgainst returns a claim that makes the verdict stricter. A statement comes as an Aside, since its post has another.
func (c *claim) ifAgainst() []*claim {
	switch {
	case c.Finding != nil, c.Kind == Doubt, c.Kind == Aside, c.Kind == Order && !c.eases():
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
