package change

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file tells whether a fix of ours is still in the head.

// fix is what we committed from parent to commit, and a later commit in which to look for it.
type fix struct {
	Reader
	parent, commit, later pr.SHA
	// unfixed are the commits that are known to have the fault, the parent among them.
	unfixed []pr.SHA
	// onlyOursSince is set if we made all the commits up to later.
	onlyOursSince bool
}

// FixStands reports whether the head still has what our commit did about a place that was objected to at raised. One commit fixes several findings.
// Unless it edited the place's own lines, it is unknown which part was for this one, so every part must be intact.
func (r Reader) FixStands(place Place, raised, commit pr.SHA) bool {
	parent, head := r.Parent(commit), r.Pull.Head
	unfixed := slices.DeleteFunc([]pr.SHA{parent, raised, place.Anchor}, func(earlier pr.SHA) bool { return earlier == "" })
	unfixed = slices.Compact(unfixed)
	if r.editsLines(place, parent, commit) {
		return all(unfixed, func(earlier pr.SHA) bool { return r.editsLines(place, earlier, head) })
	}
	last := r.lastOfRun(commit)
	isIntact := func(upTo, later pr.SHA) bool { return fix{r, parent, upTo, later, unfixed, later == last}.isIntact() }
	// Our next rounds may have worked on it, and then it is their result that must be intact.
	return isIntact(commit, head) || (last != commit && last != head && isIntact(commit, last) && isIntact(last, head))
}

// lastOfRun returns the last of the plain commits that one account has made in a row, from a commit on. The author's may not be ours.
func (r Reader) lastOfRun(commit pr.SHA) pr.SHA {
	var by pr.Account
	for _, c := range r.Pull.Commits {
		if c.SHA == commit {
			by = c.Author
		} else if slices.Equal(c.Parents, []pr.SHA{commit}) && c.Author.Is(by) && !by.Is(r.Pull.Author) {
			commit = c.SHA
		}
	}
	return commit
}

func (x fix) isIntact() bool {
	touched := x.Source.Diff(x.parent, x.commit)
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

// isIntactIn reports whether the later commit has each of the fix's edits to a file.
func (x fix) isIntactIn(touched pr.File) bool {
	since, made := x.step(x.commit, x.later), parsePatch(touched.Patch)
	var unfixed []*pr.Diff
	for _, commit := range x.unfixed {
		unfixed = append(unfixed, x.ownDiff(commit))
	}
	f, ok := x.rebuild(Place{Path: touched.Path}, append(unfixed, since.before, since.after)...)
	onlyEndsLine := func(e edit) bool { return slices.Equal(e.removed, e.added) }
	if touched.Removed && x.mayBeBack(touched) {
		return false
	} else if !ok || touched.Patch == "" || slices.ContainsFunc(made.edits, onlyEndsLine) {
		return x.keepsContents(touched)
	}
	fixed, later := f.versions[since.before], f.versions[since.after]
	after := afterFix{
		made: made, fixed: fixed, later: later, pairs: align(fixed.text, later.text),
		onlyOursSince: x.onlyOursSince, ofSeveralCommits: x.Parent(x.commit) != x.parent,
	}
	everything := span{0, len(fixed.text)}
	after.committed, after.whole = fixed.committed(everything), after.tally(everything)
	for _, diff := range unfixed {
		after.unfixed = append(after.unfixed, f.versions[diff])
	}
	return all(made.edits, func(e edit) bool {
		if after.keepsAdded(e) {
			return !after.bringsBack(e) && !since.mayHaveMoved(f.path, e.removed, e.added)
		}
		return after.rewords(e) && !after.bringsBack(e) && !since.mayHaveMoved(f.path, e.removed, nil)
	})
}

// mayBeBack reports whether the later commit may have a file that the fix removed under another name.
func (x fix) mayBeBack(removed pr.File) bool {
	since, lines := x.step(x.commit, x.later), withWords(parsePatch(removed.Patch).removedLines())
	was, _ := fileIn(since.before, removed.Path)
	is, _ := fileIn(since.after, removed.Path)
	blob := x.Source.Entries(x.parent, []string{removed.Path}).Blob(removed.Path)
	return was.Removed != is.Removed || slices.ContainsFunc(since.after.Files, func(file pr.File) bool {
		if _, had := fileIn(since.before, file.Path); had || file.Removed {
			return false
		}
		return file.Blob == blob || 2*len(without(lines, parsePatch(file.Patch).addedLines())) < len(lines)
	})
}

// keepsContents is isIntactIn for a file without lines to go by. It must be as the fix left it, unless that only changed its name or mode.
func (x fix) keepsContents(touched pr.File) bool {
	blobIn := func(commit pr.SHA) pr.SHA { return x.Source.Entries(commit, []string{touched.Path}).Blob(touched.Path) }
	fixed := blobIn(x.commit)
	return (touched.Renamed && touched.Lines == 0) || blobIn(x.later) == fixed || blobIn(x.parent) == fixed
}

// keepsModes reports whether the later commit has the files that the fix left under its names, with the same modes, and none that it removed.
func (x fix) keepsModes(touched *pr.Diff) bool {
	var paths []string
	for _, file := range touched.Files {
		paths = append(paths, without([]string{file.Path, file.OldPath}, []string{""})...)
	}
	return x.sameModes(x.commit, x.later, paths)
}
