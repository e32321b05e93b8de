package evidence

import (
	"cmp"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"reviewloop/internal/pr"
)

// This file tells whether a fix of ours is still in the head.

// FixStands reports whether the head still has what our commit did about a place. One commit fixes several
// findings, so it looks at the narrowest part that the commit changed: the lines, those around them, the file, or all.
func (q *Inquiry) FixStands(place Place, fix pr.SHA) bool {
	if fix == q.pull.Head {
		return true
	}
	return answer(q, q.question("fix stands "+place.String(), fix, q.pull.Head), func(f *fetcher) bool {
		fixed, now := f.ownDiff(fix), f.ownDiff(q.pull.Head)
		before := f.ownDiff(f.parent(fix, fixed))
		place.Path = f.fullPath(place, fix, pathsIn(before, fixed))
		was, _ := patchIn(before, place.Path)
		became, _ := patchIn(fixed, place.Path)
		for _, margin := range []int{0, 1, 3} {
			if passage := f.passageAt(place, was, margin); passage != nil && was.gain(passage) != became.gain(passage) {
				return f.keepsFixOf(place, passage, before, fixed, now)
			}
		}
		paths := pathsIn(before, fixed)
		if place.Path != "" && compareFile(before, fixed, place.Path) == Differs {
			paths = []string{place.Path}
		}
		// It is unknown which part was for this finding, so none may have been taken back.
		kept := func(path string) bool { return keepsChange(before, fixed, now, path) }
		takenBack := func(path string) bool {
			return undoesPart(before, fixed, now, path) || f.undoesEdit(before, fixed, now, path) || mayHaveMoved(before, now, path, nil)
		}
		return slices.ContainsFunc(paths, kept) && !slices.ContainsFunc(paths, takenBack)
	})
}

// keepsFixOf reports whether now still has what was done to a place's passage between before and fixed.
func (f *fetcher) keepsFixOf(place Place, passage []string, before, fixed, now *pr.Diff) bool {
	was, _ := patchIn(before, place.Path)
	became, _ := patchIn(fixed, place.Path)
	is, known := patchIn(now, place.Path)
	asBefore := func(diff *pr.Diff) bool { return f.editsBaseAlike(place, before, diff) || f.isAsAnchored(place, diff) }
	backInPlace := asBefore(now) && !asBefore(fixed)
	nothingLeft := addsNew(became.changedLines(), before, fixed, place.Path) && !addsNew(is.changedLines(), before, now, place.Path)
	if !known || backInPlace || nothingLeft || mayHaveMoved(before, now, place.Path, passage) || f.baseTookOver(place, before, now, passage) {
		return false
	}
	kept := func(passage []string) bool {
		return cmp.Compare(is.gain(passage), was.gain(passage)) == cmp.Compare(became.gain(passage), was.gain(passage))
	}
	around := slices.Concat(passage, became.inPlaceOf(was, place.First, place.Last))
	return kept(passage) && kept(was.setApart(passage, place.First)) && keepsAny(before, fixed, now, place.Path, around)
}

// parent returns a commit's first parent, or "".
func (f *fetcher) parent(commit pr.SHA, own *pr.Diff) pr.SHA {
	for _, c := range slices.Concat(f.pull.Commits, own.Commits) {
		if c.SHA == commit && len(c.Parents) > 0 {
			return c.Parents[0]
		}
	}
	return ""
}

// keepsChange reports whether any line of a file that differs between before and fixed still differs in now.
func keepsChange(before, fixed, now *pr.Diff, path string) bool {
	if compareFile(before, fixed, path) != Differs || compareFile(before, now, path) != Differs {
		return false
	}
	changed := lineChanges(before, fixed, path)
	for line := range lineChanges(before, now, path) {
		if changed[line] != 0 {
			return true
		}
	}
	// Lines that were only moved, and files without a patch, show no line that differs.
	return len(changed) == 0
}

// keepsAny is keepsChange for some lines only. Where none of them differs between before and fixed, there is nothing to keep.
func keepsAny(before, fixed, now *pr.Diff, path string, lines []string) bool {
	made, left := lineChanges(before, fixed, path), lineChanges(before, now, path)
	lines = slices.DeleteFunc(lines, func(line string) bool { return made[line] == 0 })
	return len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return left[line] != 0 })
}

// undoesPart reports whether some of what differs in a file between before and fixed is back as it was, with nothing in its place.
func undoesPart(before, fixed, now *pr.Diff, path string) bool {
	made, left := lineChanges(before, fixed, path), lineChanges(before, now, path)
	for line := range left {
		if made[line] == 0 {
			return false
		}
	}
	return len(left) < len(made)
}

// undoesEdit is undoesPart by position, where other lines of the file have changed too.
func (f *fetcher) undoesEdit(before, fixed, now *pr.Diff, path string) bool {
	was, _ := patchIn(before, path)
	became, _ := patchIn(fixed, path)
	is, _ := patchIn(now, path)
	backInBase := func(e edit) bool {
		lines := e.replaces()
		later, _ := f.inLaterBase(lines, before, now, path)
		return !slices.Equal(was.editsAt(lines), became.editsAt(lines)) && slices.Equal(was.editsAt(lines), is.editsAt(later))
	}
	shownBefore, shownNow := was.shownLines(), is.shownLines()
	backInHunks := func(d lcs.Diff) bool {
		_, touched := span{d.Start, d.End}.follow(shownBefore, shownNow)
		return !touched
	}
	return slices.ContainsFunc(slices.Concat(was.edits, became.edits), backInBase) ||
		slices.ContainsFunc(lcs.DiffLines(shownBefore, became.shownLines()), backInHunks)
}
