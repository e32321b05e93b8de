package change

import (
	"slices"
	"strings"
	"unicode"

	"reviewloop/internal/pr"
)

// This file tells whether a fix of ours is still in the head.

// fix is one commit of ours.
type fix struct {
	parent pr.SHA
	// made is the step from its parent to it, and left the step from its parent to the head.
	made, left step
}

// FixStands reports whether the head still has what our commit did about a place. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so no part may have been taken back.
func (r Reader) FixStands(place Place, commit pr.SHA) bool {
	parent := r.parent(commit)
	x := fix{parent, r.step(parent, commit), r.step(parent, r.Pull.Head)}
	if f, ok := r.rebuildAround(place, x.made.before, x.made.after, x.left.after); ok {
		in := x.in(f)
		if lines, found := f.locate(place, in.before); !found {
			return false
		} else if own := partsWithin(in.made.edits(), lines); len(own) > 0 {
			return all(own, in.isStillEdited)
		}
	}
	touched := r.Source.Diff(parent, commit)
	return !touched.Cut && len(touched.Files) > 0 && all(touched.Files, x.isWholeIn)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// partsWithin returns those parts of some edits that lie among some lines.
func partsWithin(edits []span, lines span) []span {
	var parts []span
	for _, e := range edits {
		if (e.first < lines.end && e.end > lines.first) || e == lines {
			parts = append(parts, span{max(e.first, lines.first), min(e.end, lines.end)})
		}
	}
	return parts
}

// isWholeIn reports whether nothing that the fix did to a file is back as it was, there or under another name.
func (x fix) isWholeIn(touched pr.File) bool {
	if x.onlyLost(touched.Path) || x.left.mayHaveMoved(touched.Path, nil) {
		return false
	}
	f, hasLines := x.made.rebuild(Place{Path: touched.Path}, x.made.before, x.made.after, x.left.after)
	if hasLines = hasLines && touched.Patch != ""; hasLines {
		if in := x.in(f); slices.ContainsFunc(in.made.edits(), in.isPartlyUndone) {
			return false
		}
	}
	return (hasLines && !touched.Renamed) || x.entryDiffers(touched.Path)
}

// entryDiffers reports whether the head has other contents or another mode under a name than the fix's parent, or only one has the name.
func (x fix) entryDiffers(path string) bool {
	source, paths := x.made.Source, []string{path}
	was, is := source.Entries(x.parent, paths), source.Entries(x.made.Pull.Head, paths)
	return was != nil && is != nil && was[path] != is[path]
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

// fixedFile is one file before a fix, after it, and in the head.
type fixedFile struct {
	*file
	before, fixed, head *version
	// made aligns before with fixed, and left with head. counts is what the head has gained since before.
	made, left alignment
	counts     map[string]int
}

func (x fix) in(f *file) fixedFile {
	before, fixed, head := f.versions[x.made.before], f.versions[x.made.after], f.versions[x.left.after]
	return fixedFile{f, before, fixed, head, align(before.text, fixed.text), align(before.text, head.text), x.left.lineCounts(f.path)}
}

// isStillEdited reports whether some lines that the fix replaced, or a seam that it filled, are surely not as they were.
func (f fixedFile) isStillEdited(lines span) bool {
	if lines.size() == 0 {
		return !f.isPartlyUndone(lines)
	}
	_, byFix := f.follow(lines, f.before, f.fixed)
	_, byNow := f.follow(lines, f.before, f.head)
	return byNow == edited || (byNow == moved && byFix == moved)
}

// isPartlyUndone reports whether a line that an edit of the fix removed is back, or none that it only inserted is left.
// Braces and blank lines are everywhere, so they speak only for an edit that has nothing else.
func (f fixedFile) isPartlyUndone(lines span) bool {
	if f.left.keeps(lines) {
		return true
	}
	now := f.head.at(f.left.carry(lines))
	if lines.size() > 0 {
		removed := without(withWords(f.before.at(lines)), f.fixed.at(f.made.carry(lines)))
		return slices.ContainsFunc(removed, func(line string) bool { return slices.Contains(now, line) })
	}
	inserted := withWords(f.fixed.at(f.made.carry(lines)))
	return len(inserted) > 0 && !slices.ContainsFunc(inserted, func(line string) bool { return f.counts[line] > 0 && slices.Contains(now, line) })
}

func withWords(lines []string) []string {
	isWordCharacter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.ContainsFunc(line, isWordCharacter) })
}
