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
}

// FixStands reports whether the head still has what our commit did about a place. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so every part must be intact.
func (r Reader) FixStands(place Place, commit pr.SHA) bool {
	x := fix{r, r.parent(commit), commit}
	made, left := r.step(x.parent, commit), r.step(x.parent, r.Pull.Head)
	if f, ok := r.rebuildAround(place, made.before, made.after, left.after); ok && f.compareLines(place, made) == Differs {
		return f.compareLines(place, left) == Differs
	}
	touched := r.Source.Diff(x.parent, commit)
	return !touched.Cut && len(touched.Files) > 0 && all(touched.Files, x.isIntactIn)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// isIntactIn reports whether the head has each of the fix's edits to a file, and nothing that one removed is back beside it.
func (x fix) isIntactIn(touched pr.File) bool {
	since := x.step(x.commit, x.Pull.Head)
	// Only the parent's diff shows the lines of the base that the fix has put back.
	f, ok := x.rebuild(Place{Path: touched.Path}, x.ownDiff(x.parent), since.before, since.after)
	if !ok || touched.Patch == "" {
		return x.keepsEntry(touched)
	}
	fixed, head, edits := f.versions[since.before], f.versions[since.after], parsePatch(touched.Patch)
	pairs := align(fixed.text, head.text)
	return all(edits.edits, func(e edit) bool {
		lines := fixed.indexes(e.result)
		watched := lines
		if !slices.ContainsFunc(withWords(e.added), func(line string) bool { return edits.gain([]string{line}) > 0 }) {
			// It only removed or moved lines, which shows in what their neighbours are.
			watched = lines.widened(1, len(fixed.text))
		}
		// Lines that come back can be aligned as far away as they are long.
		around := lines.widened(1+len(e.removed), len(fixed.text))
		was, is := countLines(fixed.at(around)), countLines(head.at(pairs.carry(around)))
		isBack := func(line string) bool { return is[line] > was[line] }
		return slices.Equal(fixed.at(lines), e.added) && pairs.keeps(watched) && !slices.ContainsFunc(withWords(e.removed), isBack)
	})
}

// keepsEntry is isIntactIn for a file without lines to go by. It must be as the fix left it, unless that only changed its name or mode.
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

// withWords leaves out braces and blank lines, which stand everywhere.
func withWords(lines []string) []string {
	isWordCharacter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.ContainsFunc(line, isWordCharacter) })
}
