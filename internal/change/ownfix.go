package change

import (
	"slices"
	"strings"
	"unicode"

	"reviewloop/internal/pr"
)

// This file tells whether a fix of ours is still in the head.

// fix is one commit of ours: the step that it made, and the step from its parent to the head.
type fix struct{ made, left step }

// FixStands reports whether the head still has what our commit did about a place. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so no part may have been taken back.
func (r Reader) FixStands(place Place, commit pr.SHA) bool {
	parent := r.parent(commit)
	x := fix{r.step(parent, commit), r.step(parent, r.Pull.Head)}
	paths := x.made.paths()
	place.Path = r.fullPath(place, commit, paths)
	if f, ok := r.rebuildAround(place, x.made.before, x.made.after, x.left.after); ok {
		before, fixed := f.versions[x.made.before], f.versions[x.made.after]
		lines, found := f.locate(place, before)
		if !found {
			return false
		}
		edits := align(before.text, fixed.text).edits()
		if own := partsWithin(edits, lines); len(own) > 0 {
			return x.keepsAll(f, own)
		} else if !x.keepsAll(f, partsWithin(edits, lines.widened(nearLines, len(before.text)))) {
			return false
		}
	}
	likeliest := paths
	if place.Path != "" && x.made.comparePatches(place.Path) == Differs {
		likeliest = []string{place.Path}
	}
	return slices.ContainsFunc(likeliest, x.showsIn) && !slices.ContainsFunc(paths, x.isPartlyUndone)
}

// nearLines is how close to a place an edit is taken to be for it.
const nearLines = 3

// partsWithin returns those parts of some edits that lie among some lines.
func partsWithin(edits []span, lines span) []span {
	var parts []span
	for _, e := range edits {
		if part := (span{max(e.first, lines.first), min(e.end, lines.end)}); (e.first < lines.end && e.end > lines.first) || e == lines {
			parts = append(parts, part)
		}
	}
	return parts
}

func (x fix) keepsAll(f *file, parts []span) bool {
	return !slices.ContainsFunc(parts, func(part span) bool { return !x.keeps(f, part) })
}

// keeps reports whether the head still has what the fix did to some lines, or at a seam.
func (x fix) keeps(f *file, lines span) bool {
	before, fixed, head := f.versions[x.made.before], f.versions[x.made.after], f.versions[x.left.after]
	replacement, byFix := f.follow(lines, before, fixed)
	there, byNow := f.follow(lines, before, head)
	if lines.size() > 0 {
		return byNow == edited || (byNow == moved && byFix == moved)
	}
	// An edit of the neighbours also changes a seam, so some of the words that the fix put there must be left.
	counts := x.left.lineCounts(f.path)
	isLeft := func(line string) bool {
		return counts[line] > 0 && slices.Contains(head.at(there), line) && strings.ContainsFunc(line, unicode.IsLetter)
	}
	return slices.ContainsFunc(fixed.at(replacement), isLeft)
}

// showsIn reports whether any line of a file that the fix changed still differs.
func (x fix) showsIn(path string) bool {
	if x.made.comparePatches(path) != Differs || x.left.comparePatches(path) != Differs {
		return false
	}
	made := x.made.lineCounts(path)
	for line := range x.left.lineCounts(path) {
		if made[line] != 0 {
			return true
		}
	}
	// Lines that were only moved, and files without a patch, show no line that differs.
	return len(made) == 0
}

// isPartlyUndone reports whether some of what the fix changed in a file is back as it was, there or under another name.
func (x fix) isPartlyUndone(path string) bool {
	if x.made.comparePatches(path) == Same {
		return false
	} else if x.onlyLost(path) || x.left.mayHaveMoved(path, nil) {
		return true
	}
	f, ok := x.made.rebuild(Place{Path: path}, x.made.before, x.made.after, x.left.after)
	if !ok {
		return false
	}
	before, fixed, head := f.versions[x.made.before], f.versions[x.made.after], f.versions[x.left.after]
	return slices.ContainsFunc(align(before.text, fixed.text).edits(), align(before.text, head.text).keeps)
}

// onlyLost reports whether the head has fewer of the fix's changes to a file, and no others.
func (x fix) onlyLost(path string) bool {
	made, left := x.made.lineCounts(path), x.left.lineCounts(path)
	for line := range left {
		if made[line] == 0 {
			return false
		}
	}
	return len(left) < len(made)
}
