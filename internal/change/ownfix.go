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
	Reader
	parent, commit pr.SHA
	// made is the step from its parent to it, since from it to the head, and left from its parent to the head.
	made, since, left step
}

// FixStands reports whether the head still has what our commit did about a place. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so every part must still show.
func (r Reader) FixStands(place Place, commit pr.SHA) bool {
	parent, head := r.parent(commit), r.Pull.Head
	x := fix{r, parent, commit, r.step(parent, commit), r.step(commit, head), r.step(parent, head)}
	if stands, isOwn := x.standsInOwnLines(place); isOwn {
		return stands
	}
	touched := r.Source.Diff(parent, commit)
	return !touched.Cut && len(touched.Files) > 0 && all(touched.Files, x.showsIn)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// standsInOwnLines reports whether the fix replaced some of a place's own lines, and if so whether those are surely not back.
func (x fix) standsInOwnLines(place Place) (stands, isOwn bool) {
	f, ok := x.rebuildAround(place, x.made.before, x.made.after, x.left.after)
	if !ok {
		return false, false
	}
	before, fixed, head := f.versions[x.made.before], f.versions[x.made.after], f.versions[x.left.after]
	lines, found := f.locate(place, before)
	if !found {
		return false, false
	}
	var replaced []span
	for _, e := range align(before.text, fixed.text).edits() {
		if part := (span{max(e.first, lines.first), min(e.end, lines.end)}); part.size() > 0 {
			replaced = append(replaced, part)
		}
	}
	return all(replaced, func(part span) bool {
		_, byFix := f.follow(part, before, fixed)
		_, byNow := f.follow(part, before, head)
		return byNow == edited || (byNow == moved && byFix == moved)
	}), len(replaced) > 0
}

// showsIn reports whether the head shows each thing that the fix did to a file.
func (x fix) showsIn(touched pr.File) bool {
	f, ok := x.rebuild(Place{Path: touched.Path}, x.since.before, x.since.after)
	if !ok || touched.Patch == "" {
		return x.keepsEntry(touched)
	}
	fixed, head := f.versions[x.since.before], f.versions[x.since.after]
	pairs, counts, copies := align(fixed.text, head.text), x.left.lineCounts(f.path), countLines(fixed.text)
	return !x.onlyLost(f.path) && all(parsePatch(touched.Patch).edits, func(e edit) bool {
		lines, added := fixed.indexes(e.result), withWords(e.added)
		there := head.at(pairs.carry(lines))
		switch isThere := func(line string) bool { return slices.Contains(there, line) }; {
		case slices.ContainsFunc(without(withWords(e.removed), added), isThere):
			return false
		case len(added) > 0:
			// Once they have been edited, it takes a line that cannot be mistaken for another.
			return pairs.keeps(lines) || slices.ContainsFunc(added, func(line string) bool {
				return isThere(line) && counts[line] > 0 && copies[line] == 1
			})
		}
		// It left no words, so its neighbours must show that the place is still here.
		return pairs.keeps(lines.widened(1, len(fixed.text))) || (len(e.added) == 0 && !x.since.mayBringBack(e.removed, f.path))
	})
}

// mayBringBack reports whether the later diff has a passage more often than the earlier one, in any file, or has lost the file that it was in.
func (s step) mayBringBack(passage []string, path string) bool {
	_, has := fileIn(s.after, path)
	return !has || slices.ContainsFunc(s.paths(), func(path string) bool {
		was, _ := patchIn(s.before, path)
		is, _ := patchIn(s.after, path)
		return is.gain(passage) > was.gain(passage)
	})
}

// keepsEntry is showsIn for a file without lines to go by. It must be as the fix left it, unless that only changed its name or mode.
func (x fix) keepsEntry(touched pr.File) bool {
	path, paths := touched.Path, []string{touched.Path}
	was, became, is := x.Source.Entries(x.parent, paths), x.Source.Entries(x.commit, paths), x.Source.Entries(x.Pull.Head, paths)
	switch {
	case was == nil || became == nil || is == nil:
		return false
	case was.Blob(path) == became.Blob(path), touched.Renamed && touched.Lines == 0:
		return is.Mode(path) == became.Mode(path)
	}
	return is[path] == became[path]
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

// withWords leaves out braces and blank lines, which stand everywhere.
func withWords(lines []string) []string {
	isWordCharacter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.ContainsFunc(line, isWordCharacter) })
}
