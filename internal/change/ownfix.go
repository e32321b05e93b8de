package change

import (
	"cmp"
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
}

// FixStands reports whether the head still has what our commit did about a place that was objected to at raised. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so every part must be intact.
func (r Reader) FixStands(place Place, raised, commit pr.SHA) bool {
	x := fix{r, r.parent(commit), commit}
	if r.editsLines(place, x.parent, commit) {
		unfixed := []pr.SHA{x.parent, cmp.Or(raised, place.Anchor), place.Anchor}
		return all(unfixed, func(earlier pr.SHA) bool { return r.editsLines(place, earlier, r.Pull.Head) })
	}
	touched := r.Source.Diff(x.parent, commit)
	return !touched.Cut && len(touched.Files) > 0 && all(touched.Files, x.isIntactIn) && x.keepsModes(touched)
}

// editsLines reports whether a place's own lines surely differ between two commits. Its file does not stand in.
func (r Reader) editsLines(place Place, from, to pr.SHA) bool {
	s := r.step(from, to)
	f, ok := r.rebuildAround(place, s.before, s.after)
	return ok && f.compareLines(place, s) == Differs
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// isIntactIn reports whether the head has each of the fix's edits to a file.
func (x fix) isIntactIn(touched pr.File) bool {
	since, made := x.step(x.commit, x.Pull.Head), parsePatch(touched.Patch)
	// Only the parent's diff shows the lines of the base that the fix has put back.
	f, ok := x.rebuild(Place{Path: touched.Path}, x.ownDiff(x.parent), since.before, since.after)
	onlyEndsLine := func(e edit) bool { return slices.Equal(e.removed, e.added) }
	if !ok || touched.Patch == "" || slices.ContainsFunc(made.edits, onlyEndsLine) {
		return x.keepsContents(touched)
	}
	fixed, head := f.versions[since.before], f.versions[since.after]
	later := afterFix{made, fixed, head, align(fixed.text, head.text)}
	return all(made.edits, func(e edit) bool {
		return later.keepsAdded(e) && !later.bringsBack(e) && !since.mayHaveMoved(f.path, e.removed, e.added)
	})
}

// afterFix is a file as a fix left it and as the head has it.
type afterFix struct {
	made        patch
	fixed, head *version
	pairs       alignment
}

// keepsAdded reports whether an edit's added lines still follow the same words, and no equal ones can have been taken for them.
func (a afterFix) keepsAdded(e edit) bool {
	lines := a.fixed.indexes(e.result)
	watched := lines
	for watched.first > 0 && len(withWords(a.fixed.at(span{watched.first, lines.first}))) == 0 {
		watched.first--
	}
	if !slices.ContainsFunc(withWords(e.added), func(line string) bool { return a.made.gain([]string{line}) > 0 }) {
		// It only removed or moved lines, which shows in what follows too.
		watched.end = min(lines.end+1, len(a.fixed.text))
	}
	return slices.Equal(a.fixed.at(lines), e.added) && a.pairs.keeps(watched) && a.gain(e.added) >= 0
}

// bringsBack reports whether an edit's removed lines are back anywhere in the file, or one of them is beside the edit.
func (a afterFix) bringsBack(e edit) bool {
	around := a.fixed.indexes(e.result).widened(1+len(e.removed), len(a.fixed.text))
	was, is := countLines(a.fixed.committed(around)), countLines(a.head.at(a.pairs.carry(around)))
	words := withWords(e.removed)
	return slices.ContainsFunc(words, func(line string) bool { return is[line] > was[line] }) || (len(words) > 0 && a.gain(e.removed) > 0)
}

// gain returns how many more copies of a passage the head has than the fix.
func (a afterFix) gain(passage []string) int {
	return len(copiesIn(a.head.text, passage)) - len(copiesIn(a.fixed.committed(span{0, len(a.fixed.text)}), passage))
}

// keepsContents is isIntactIn for a file without lines to go by. It must be as the fix left it, unless that only changed its name or mode.
func (x fix) keepsContents(touched pr.File) bool {
	blobIn := func(commit pr.SHA) pr.SHA { return x.Source.Entries(commit, []string{touched.Path}).Blob(touched.Path) }
	fixed := blobIn(x.commit)
	return (touched.Renamed && touched.Lines == 0) || blobIn(x.Pull.Head) == fixed || blobIn(x.parent) == fixed
}

// keepsModes reports whether the head has the files that the fix left under its names, with the same modes, and none that it removed.
func (x fix) keepsModes(touched *pr.Diff) bool {
	var paths []string
	for _, file := range touched.Files {
		paths = append(paths, without([]string{file.Path, file.OldPath}, []string{""})...)
	}
	became, is := x.Source.Entries(x.commit, paths), x.Source.Entries(x.Pull.Head, paths)
	return became != nil && is != nil && all(paths, func(path string) bool { return became.Mode(path) == is.Mode(path) })
}

// withWords leaves out braces and blank lines, which stand everywhere.
func withWords(lines []string) []string {
	isWordCharacter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.ContainsFunc(line, isWordCharacter) })
}
