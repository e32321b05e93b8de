package change

import "slices"

// This file follows lines from one version of a file to another.

// fate is what has become of some lines.
type fate int

const (
	lost   fate = iota // They may have gone to another file, or the base may have changed them.
	kept               // They stand as they did, among the same neighbours.
	moved              // They may be lines that stand elsewhere in the file.
	edited             // The pull request has changed or removed them.
)

// follow returns what a later version has in the place of some lines, and what has become of those.
func (f *file) follow(lines span, v, later *version) (span, fate) {
	pairs, s := align(v.text, later.text), step{f.Reader, v.diff, later.diff}
	there := pairs.carry(lines)
	if pairs.keeps(lines) {
		return there, kept
	}
	switch passage := v.at(lines.orNeighbours(len(v.text))); {
	case slices.ContainsFunc(copiesIn(later.text, passage), func(found span) bool { return !pairs.tellsApart(lines, found) }):
		return there, moved
	case s.mayHaveMoved(f.path, passage, later.at(there)):
		return there, lost
	case (v.isContested(lines) || s.baseMayBeRewritten()) && !s.rewrites(f.path, v.at(lines), later.at(there)):
		return there, lost
	}
	return there, edited
}

// rewrites reports whether the pull request has taken a line of a passage away, and has a new one of its own in its place.
func (s step) rewrites(path string, passage, replacement []string) bool {
	counts := s.lineCounts(path)
	return slices.ContainsFunc(without(passage, replacement), func(line string) bool { return counts[line] < 0 }) &&
		s.anyIsNew(path, without(replacement, passage))
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// mostGained bounds how many more lines than a place had can stand for it. A change to a wider passage says little about the place.
const mostGained = 30

// locate returns what stands for a place in a version: its lines, or those that replaced them.
// Lines that seem to have moved may as well have been replaced, and be written again elsewhere.
func (f *file) locate(place Place, in *version) (span, bool) {
	anchor := f.anchorOf(place)
	lines, found := anchor.find(place)
	if !found {
		return lines, false
	}
	there, fate := f.follow(lines, anchor, in)
	if fate == edited && lines.end < len(anchor.text) {
		// Which copy of a repeated line is the old one is a guess, so the replacement ends at the first.
		if next := slices.Index(in.at(there), anchor.text[lines.end]); next > 0 {
			there.end = there.first + next
		}
	}
	return there, (fate == kept || fate == edited) && there.size() <= lines.size()+mostGained
}

// anchorOf returns the version in which a place's lines are numbered.
func (f *file) anchorOf(place Place) *version {
	anchor := f.versions[f.ownDiff(place.Anchor)]
	if !place.OldSide {
		return anchor
	}
	base := &version{diff: anchor.diff, own: patch{old: anchor.own.old}, base: anchor.base, baseUnknown: anchor.baseUnknown}
	f.write(base)
	return base
}

// compareLines is [Reader.Compare] for a place with lines.
func (f *file) compareLines(place Place, s step) Comparison {
	before, after := f.versions[s.before], f.versions[s.after]
	if place.OldSide {
		return f.compareOldLines(place, before, after)
	}
	lines, found := f.locate(place, before)
	if !found {
		return Unknown
	}
	_, fate := f.follow(lines, before, after)
	return comparisonOf[fate]
}

var comparisonOf = map[fate]Comparison{lost: Unknown, kept: Same, moved: Same, edited: Differs}

// compareOldLines is compareLines for lines of the base. They differ if only one of the versions has them.
func (f *file) compareOldLines(place Place, before, after *version) Comparison {
	base := f.anchorOf(place)
	lines, found := base.find(place)
	if !found {
		return Unknown
	}
	_, was := f.follow(lines, base, before)
	_, is := f.follow(lines, base, after)
	switch {
	case was == is && was != lost:
		return Same
	case (was == kept && is == edited) || (was == edited && is == kept):
		return Differs
	}
	return Unknown
}
