package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

// This file keeps someone else's edit of a post from approving, commanding or removing a finding.

// showsOthersEdit reports whether someone else's edit may show in a post.
func (r *reader) showsOthersEdit(p *post, by *Author) bool {
	if ours := by.Preset == nil && r.isRendered(p, by); ours || p.Tampered() || p.EditedAt.IsZero() {
		return p.Tampered()
	}
	return answer(r.Inquiry, p.question("edited by another"), func(f *fetcher) bool {
		revisions := f.revisions(p)
		return r.lastClean(p, by, revisions, f.ownRevisions(p)) != revisions[len(revisions)-1]
	})
}

// isRendered reports whether a post is one that its author renders anew for each edit, as a preset's summary or a comment of ours.
func (r *reader) isRendered(p *post, by *Author) bool {
	return by.App && p.surface == onComment && (by.Preset != nil || by.Is(r.pull.Viewer))
}

// despiteOthersEdits returns the claims of the last text that was wholly its author's. What they have
// since written on top of another's edit can only make that stricter.
func (r *reader) despiteOthersEdits(p *post, by *Author) []*claim {
	// The texts are too long to cache, so this takes a request on every tick.
	f := &fetcher{Facts: r.sources.Facts, pull: r.pull}
	own := f.ownRevisions(p)
	clean := r.lastClean(p, by, f.revisions(p), own)
	r.Missing = append(r.Missing, f.lacks...)
	if last := own[len(own)-1]; last.Lost {
		clean = last
	}
	var claims, previous []*claim
	if clean.Lost {
		claims = r.unreadable(p, by)
	} else {
		// Dating changes a claim, so what is compared is read apart.
		claims, previous = r.dated(p, by, r.claimsIn(p, by, clean.Body), clean.At), r.claimsIn(p, by, clean.Body)
	}
	for _, revision := range own[slices.Index(own, clean)+1:] {
		if revision.Lost {
			continue
		}
		var added []*claim
		for _, c := range r.claimsIn(p, by, revision.Body) {
			if r.forerunner(p, by, c, previous) == nil {
				added = append(added, c.ifAgainst()...)
			}
		}
		previous = r.claimsIn(p, by, revision.Body)
		claims = r.withoutWithdrawn(p, by, claims, previous)
		for _, c := range r.dated(p, by, added, revision.At) {
			claims = r.including(p, by, claims, c)
		}
	}
	return claims
}

// including returns some claims with a later one in place of its like. A comment in a thread is one finding, which does not get milder.
func (r *reader) including(p *post, by *Author, claims []*claim, later *claim) []*claim {
	isLike := func(c *claim) bool {
		return (p.thread != nil && c.Kind == Raise && later.Kind == Raise) || r.forerunner(p, by, later, []*claim{c}) != nil
	}
	if i := slices.IndexFunc(claims, isLike); i >= 0 && later.Kind == Raise && later.Finding.Severity == review.Minor && claims[i].Finding.Severity == review.Blocker {
		return claims
	}
	return append([]*claim{later}, slices.DeleteFunc(claims, isLike)...)
}

// lastClean returns the last revision that holds nothing of another's, or that its author has made their own again.
func (r *reader) lastClean(p *post, by *Author, revisions, own []pr.Revision) pr.Revision {
	clean, others := pr.Revision{Lost: true}, (*pr.Revision)(nil)
	for _, revision := range revisions {
		switch {
		case !slices.Contains(own, revision):
			others = &revision
		case others == nil,
			r.isRendered(p, by) && (others.Lost || !keepsAllOf(others.Body, revision.Body)),
			!r.isRendered(p, by) && !others.Lost && !revision.Lost && adopts(by, clean.Body, others.Body, revision.Body):
			clean, others = revision, nil
		}
	}
	return clean
}

// keepsAllOf reports whether a later text has all the words of an earlier one, in their order.
func keepsAllOf(earlier, later string) bool {
	missing := strings.Fields(earlier)
	for word := range strings.FieldsSeq(later) {
		if len(missing) > 0 && word == missing[0] {
			missing = missing[1:]
		}
	}
	return len(missing) == 0
}

// adopts reports whether an author has made the text their own again after another's edit, by writing it afresh:
// a person from its first word to its last, and a preset's app, which keeps its layout, under another title.
func adopts(by *Author, before, others, own string) bool {
	_, brought := edited(before, others)
	replaced, _ := edited(others, own)
	mostlyGone := func(text, in string) bool {
		all, now := words.Bare(text), words.Bare(in)
		return len(slices.DeleteFunc(slices.Clone(all), func(word string) bool { return !slices.Contains(now, word) }))*3 <= len(all)
	}
	if by.App && by.Preset != nil {
		return replaced != "" && mostlyGone(review.Title(others), review.Title(own))
	}
	afresh := replaced == strings.TrimSpace(others) && !onlyMendsTypo(others, own) && mostlyGone(others, own) && mostlyGone(own, others)
	return afresh && (mostlyGone(brought, own) || onlyMendsTypo(before, others))
}

// withoutWithdrawn takes out of some claims the assents, commands and answers that a later text no longer has.
func (r *reader) withoutWithdrawn(p *post, by *Author, claims, later []*claim) []*claim {
	var kept []*claim
	for _, c := range claims {
		outlives := slices.ContainsFunc(later, func(heir *claim) bool { return r.forerunner(p, by, heir, []*claim{c}) != nil })
		if c.eases() && !outlives && c.Kind.IsStatement() {
			c.Kind, c.maySumUpNits = Unclear, false
		}
		if !c.eases() || outlives || (c.Kind == Answer && c.Reply.Action == "") {
			kept = append(kept, c)
		}
	}
	return kept
}

// ifAgainst returns a claim that makes the verdict stricter, as a promise does too. Any other statement comes as an Aside, since its post has one.
func (c *claim) ifAgainst() []*claim {
	promises := c.Reading != nil && (c.Reading.Tone.Proposes || c.Reading.Tone.Admits)
	switch {
	case promises && c.Kind == Answer:
		c.Reply.Action = ""
		return []*claim{c}
	case c.Finding != nil, c.Kind == Doubt, c.Kind == Aside, c.Kind == Order && !c.eases(), promises && !c.eases() && (c.Kind == Unclear || c.Kind == Notice):
		return []*claim{c}
	case !c.Kind.IsStatement(), c.Kind.IsAssent(), c.Reading.Tone.SmallTalk:
		return nil
	}
	doubts := c.Kind == Object || c.Reading.Tone.DoubtsWithoutHolding()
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
	if !by.App {
		kind = Hold
	} else if p.thread != nil {
		f.Path, f.Line = p.thread.Path, p.thread.Line
	}
	return append([]*claim{{Event: Event{Kind: kind, At: at, Finding: f}, name: f.IDs[0]}}, claims...)
}
