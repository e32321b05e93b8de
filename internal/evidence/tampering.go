package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
)

// This file keeps someone else's edit of a post from approving, commanding or removing a finding.

// undoOthersEdits amends the claims of a text that its author wrote on top of someone else's edit. Only rewording that edit makes it theirs.
func (r *reader) undoOthersEdits(p *post, by *Author, claims []*claim) []*claim {
	underOwn := func(f *fetcher) []pr.Revision {
		all := f.revisions(p)
		for len(all) > 0 && p.isOthers(all[len(all)-1]) {
			all = all[:len(all)-1]
		}
		return all
	}
	if p.EditedAt.IsZero() || by.IsBot() || !answer(r.Inquiry, p.question("edited by another"), func(f *fetcher) bool { return slices.ContainsFunc(underOwn(f), p.isOthers) }) {
		return claims
	}
	f := &fetcher{Facts: r.sources.Facts, pull: r.pull}
	revisions := underOwn(f)
	r.Missing = append(r.Missing, f.lacks...)
	for i := 1; i < len(revisions)-1; i++ {
		if p.isOthers(revisions[i]) && !revisions[i].Lost && !rewords(revisions[i-1].Body, revisions[i].Body, revisions[len(revisions)-1].Body) {
			claims = r.undoEdit(p, by, claims, r.claimsIn(p, by, revisions[i-1].Body), r.claimsIn(p, by, revisions[i].Body))
		}
	}
	return claims
}

// rewords reports whether a text, which was made from another's edit, changes what that edit brought in by more than a typo.
func rewords(before, others, own string) bool {
	_, brought := edited(before, others)
	changed, _ := edited(others, own)
	return brought != "" && changed != "" && (strings.Contains(brought, changed) || strings.Contains(changed, brought)) && !onlyMendsTypo(others, own)
}

// undoEdit takes out of some claims the assents and commands that one edit brought in, and puts back the findings that it removed.
func (r *reader) undoEdit(p *post, by *Author, claims, before, after []*claim) []*claim {
	isIn := func(c *claim, others []*claim) bool { return r.forerunner(p, by, c, others) != nil }
	kept := slices.DeleteFunc(slices.Clone(before), func(c *claim) bool { return c.Finding == nil || isIn(c, after) || isIn(c, claims) })
	for _, c := range claims {
		eases := (c.Kind.IsAssent() && !c.Formal) || c.Kind == Order || c.Kind == Answer
		if !eases || !isIn(c, after) || isIn(c, before) {
			kept = append(kept, c)
		} else if c.Kind.IsStatement() {
			c.Kind = Unclear
			kept = append(kept, c)
		}
	}
	return kept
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
	return append([]*claim{{Event: Event{Kind: kind, At: at, Finding: f}}}, claims...)
}
