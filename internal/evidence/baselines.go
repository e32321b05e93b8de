package evidence

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file finds a place by the lines of the base, which stay where they are whatever the pull request does.
// The text of a place may stand elsewhere in its file too.

// baseLines is the lines of a base's file from first up to, but not including, end. It is empty where a patch only inserts.
type baseLines struct{ first, end int }

// editsElsewhere reports whether two diffs are known to make the same edits at a place, whatever else they do to its file.
func (f *fetcher) editsElsewhere(place Place, before, after *pr.Diff) bool {
	if place.Last == 0 {
		return false
	}
	anchor := f.ownDiff(place.Anchor)
	anchored, known := patchIn(anchor, place.Path)
	lines := baseLines{place.First, place.Last + 1}
	if !place.OldSide {
		lines = baseLines{anchored.replacedBy(place.First).first, anchored.replacedBy(place.Last).end}
	}
	editsIn := func(diff *pr.Diff) []string {
		own, ownKnown := patchIn(diff, place.Path)
		base, baseKnown := patch{}, true
		if diff.MergeBase != anchor.MergeBase {
			base, baseKnown = patchIn(f.diff(anchor.MergeBase, diff.MergeBase), place.Path)
		}
		known = known && ownKnown && baseKnown
		return own.editsAt(baseLines{base.shift(lines.first), base.shift(lines.end)})
	}
	return slices.Equal(editsIn(before), editsIn(after)) && known
}

// replacedBy returns what a line of the new file stands for: that line of the old one, or all that its edit removed.
func (p patch) replacedBy(line int) baseLines {
	gained := 0
	for _, e := range p.edits {
		if line < e.at+gained {
			break
		} else if line < e.at+gained+e.added {
			return baseLines{e.at, e.at + e.removed}
		}
		gained += e.added - e.removed
	}
	return baseLines{line - gained, line - gained + 1}
}

// editsAt returns the removed and added lines of the edits that overlap or adjoin some lines.
func (p patch) editsAt(lines baseLines) []string {
	var changed []string
	for _, e := range p.edits {
		if e.at <= lines.end && e.at+e.removed >= lines.first {
			changed = append(changed, e.lines...)
		}
	}
	return changed
}
