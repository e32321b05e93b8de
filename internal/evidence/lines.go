package evidence

import (
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"reviewloop/internal/pr"
)

// This file finds a place by its position, since its text may stand elsewhere in its file too.

// span is the lines from first up to, but not including, end. An empty one is the seam between two lines.
type span struct{ first, end int }

// replaces returns the lines of the old file that an edit removes, or the seam at which it inserts.
func (e edit) replaces() span { return span{e.at, e.at + e.removed} }

// editsElsewhere reports whether two diffs are known to be alike at a place, whatever else they do to its file.
func (f *fetcher) editsElsewhere(place Place, before, after *pr.Diff) bool {
	return f.keepsLines(place, before, after) || f.editsBaseAlike(place, before, after)
}

// keepsLines reports whether what has become of a place's lines in one diff is untouched in another, when their hunks are aligned.
func (f *fetcher) keepsLines(place Place, before, after *pr.Diff) bool {
	anchored, lines, shown := f.inAnchor(place)
	was, wasKnown := patchIn(before, place.Path)
	is, isKnown := patchIn(after, place.Path)
	if !shown || !wasKnown || !isKnown {
		return false
	}
	lines, _ = lines.follow(anchored, was.shownLines())
	_, touched := lines.follow(was.shownLines(), is.shownLines())
	return !touched
}

// isAsAnchored reports whether a diff has a place's lines as its anchor does. Equal lines may be
// another place's, so those around them must be equal too, unless no line has shifted.
func (f *fetcher) isAsAnchored(place Place, diff *pr.Diff) bool {
	const margin = 5
	anchored, lines, shown := f.inAnchor(place)
	own, _ := patchIn(diff, place.Path)
	if slices.ContainsFunc(lcs.DiffLines(anchored, own.shownLines()), func(d lcs.Diff) bool { return d.End-d.Start != d.ReplEnd-d.ReplStart }) {
		lines = span{lines.first - margin, lines.end + margin}
	}
	_, touched := lines.follow(anchored, own.shownLines())
	return shown && !touched
}

// inAnchor returns the lines that a place's anchor shows of its file, and which of them the place is, if any.
func (f *fetcher) inAnchor(place Place) (text []string, lines span, shown bool) {
	anchored, _ := patchIn(f.ownDiff(place.Anchor), place.Path)
	for _, s := range anchored.new {
		lines.first += max(0, min(len(s.lines), place.First-s.first))
	}
	lines.end = lines.first + place.Last - place.First + 1
	return anchored.shownLines(), lines, !place.OldSide && anchored.passage(false, place.First, place.Last, 0) != nil
}

// shownLines returns the new side of all hunks.
func (p patch) shownLines() []string { return linesOf(p.new) }

func linesOf(sides []side) []string {
	var lines []string
	for _, s := range sides {
		lines = append(lines, s.lines...)
	}
	return lines
}

// follow returns what stands for some lines of a text in a later one, and whether they were edited. A seam is edited by what adjoins it.
func (s span) follow(text, later []string) (moved span, touched bool) {
	moved = s
	for _, d := range lcs.DiffLines(text, later) {
		switch gained := d.ReplEnd - d.End; {
		case (d.Start < s.end && d.End > s.first) || (s.first == s.end && d.Start <= s.end && d.End >= s.first):
			if touched = true; d.Start <= s.first {
				moved.first = d.ReplStart
			}
			moved.end = max(d.ReplEnd, s.end+gained)
		case d.End <= s.first:
			moved = span{s.first + gained, s.end + gained}
		}
	}
	return moved, touched
}

// editsBaseAlike reports whether two diffs make the same edits to the lines of the base that a place stands for.
func (f *fetcher) editsBaseAlike(place Place, before, after *pr.Diff) bool {
	anchor, lines, known := f.inBase(place)
	editsIn := func(diff *pr.Diff) []string {
		own, ownKnown := patchIn(diff, place.Path)
		there, baseKnown := f.inLaterBase(lines, anchor, diff, place.Path)
		known = known && ownKnown && baseKnown
		return own.editsAt(there)
	}
	was, is := editsIn(before), editsIn(after)
	return known && slices.Equal(was, is)
}

// inBase returns the diff of a place's anchor, the lines of its base that the place stands for, and whether those are known.
func (f *fetcher) inBase(place Place) (*pr.Diff, span, bool) {
	anchor := f.ownDiff(place.Anchor)
	anchored, known := patchIn(anchor, place.Path)
	if place.OldSide {
		return anchor, span{place.First, place.Last + 1}, known
	}
	return anchor, span{anchored.replacedBy(place.First).first, anchored.replacedBy(place.Last).end}, known
}

// inLaterBase returns where some lines of one diff's base stand in another's, and whether that is known.
func (f *fetcher) inLaterBase(lines span, earlier, later *pr.Diff, path string) (span, bool) {
	if later.MergeBase == earlier.MergeBase {
		return lines, true
	}
	base, known := patchIn(f.diff(earlier.MergeBase, later.MergeBase), pathInBase(earlier, path))
	return base.carry(lines), known
}

// carry returns the lines of the new file that stand for some of the old one, with all that an edit among them has put there.
func (p patch) carry(lines span) span {
	moved, gained := lines, 0
	for _, e := range p.edits {
		if e.at >= lines.end && e.at > lines.first {
			break
		}
		start := e.at + gained
		if gained += e.added - e.removed; e.at+e.removed <= lines.first {
			moved = span{lines.first + gained, lines.end + gained}
		} else {
			moved = span{min(moved.first, start), max(lines.end+gained, start+e.added)}
		}
	}
	return moved
}

// replacedBy returns what a line of the new file stands for: that line of the old one, or all that its edit removed.
func (p patch) replacedBy(line int) span {
	gained := 0
	for _, e := range p.edits {
		if line < e.at+gained {
			break
		} else if line < e.at+gained+e.added {
			return e.replaces()
		}
		gained += e.added - e.removed
	}
	return span{line - gained, line - gained + 1}
}

// editsAt returns the removed and added lines of the edits that overlap or adjoin some lines.
func (p patch) editsAt(lines span) []string {
	var changed []string
	for _, e := range p.edits {
		if e.at <= lines.end && e.at+e.removed >= lines.first {
			changed = append(changed, e.lines...)
		}
	}
	return changed
}
