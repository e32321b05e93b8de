package evidence

import (
	"cmp"
	"slices"
	"strings"

	"reviewloop/internal/pr"
)

// This file keeps what the base did between two diffs from passing for a change by the pull request.

// baseTookOver reports whether a place's passage may have left the diff by the base's doing: that has renamed
// its file, or has edited the place, and has taken the passage in or left the pull request nothing new there.
func (f *fetcher) baseTookOver(place Place, before, after *pr.Diff, passage []string) bool {
	if before.MergeBase == after.MergeBase || place.Last == 0 {
		return false
	}
	file, _ := fileIn(f.diff(before.MergeBase, after.MergeBase), pathInBase(before, place.Path))
	base := parsePatch(file.Patch)
	is, _ := patchIn(after, place.Path)
	anchor, lines, _ := f.inBase(place)
	if lines, _ = f.inLaterBase(lines, anchor, before, place.Path); file.Renamed || len(base.editsAt(lines)) == 0 {
		return file.Renamed
	}
	tookIn := len(passage) > 0 && base.gain(passage) > 0 && is.gain(passage) >= 0
	return tookIn || !addsNew(is.editsAt(base.carry(lines)), before, after, place.Path)
}

// unlessByBase returns Differs, or Unknown if the base has changed the file between two diffs.
func (f *fetcher) unlessByBase(before, after *pr.Diff, path string) Comparison {
	if before.MergeBase == after.MergeBase {
		return Differs
	}
	base := f.diff(before.MergeBase, after.MergeBase)
	if _, changed := fileIn(base, pathInBase(before, path)); changed || base.Cut {
		return Unknown
	}
	return Differs
}

// baseTookEarlierCommit reports whether the base has taken in a commit that changes a file, and that only the earlier
// diff's head had. That work is then missing from the earlier diff, while its rebased copy shows in the later one.
func (f *fetcher) baseTookEarlierCommit(before, after *pr.Diff, path string) bool {
	if before.MergeBase == after.MergeBase {
		return false
	}
	_, changed := fileIn(f.diff(after.MergeBase, before.MergeBase), path)
	return changed
}

// baseEditedSource reports whether a file that a diff adds may be the new name of one that the base has changed.
// GitHub shows a rename as a removal and an addition once the two are too unlike.
func (f *fetcher) baseEditedSource(before, after *pr.Diff, path string) bool {
	isNew := func(diff *pr.Diff) bool {
		file, _ := fileIn(diff, path)
		return strings.HasPrefix(file.Patch, "@@ -0,0 ")
	}
	return (isNew(before) || isNew(after)) && slices.ContainsFunc(slices.Concat(before.Files, after.Files), func(file pr.File) bool {
		if !file.Removed && !file.Renamed {
			return false
		}
		_, changed := fileIn(f.diff(before.MergeBase, after.MergeBase), cmp.Or(file.OldPath, file.Path))
		return changed
	})
}

// baseRenamedTo reports whether a file may be new to a diff because the base has given it that name.
func (f *fetcher) baseRenamedTo(before, after *pr.Diff, path string) bool {
	if _, had := fileIn(before, path); had || !mayShowRenames(before, after) {
		return false
	}
	// A file that was edited too may show as a new one.
	_, changed := fileIn(f.diff(before.MergeBase, after.MergeBase), path)
	return changed
}

// mayShowRenames reports whether the base has moved between two diffs, and some file has left.
func mayShowRenames(before, after *pr.Diff) bool {
	return before.MergeBase != after.MergeBase && len(pathsIn(before, after)) > len(after.Files)
}

// baseMayHaveRenamed reports whether two diffs on different bases make the same edits, but not to the same files.
// It needs no diff of the base, which may be too large to read.
func baseMayHaveRenamed(before, after *pr.Diff) bool {
	if !mayShowRenames(before, after) {
		return false
	}
	lines := editedLines(before)
	return len(lines) > 0 && slices.Equal(lines, editedLines(after))
}

// editedLines returns the removed and added lines of all files, sorted.
func editedLines(diff *pr.Diff) []string {
	var lines []string
	for _, file := range diff.Files {
		lines = append(lines, parsePatch(file.Patch).changedLines()...)
	}
	slices.Sort(lines)
	return lines
}
