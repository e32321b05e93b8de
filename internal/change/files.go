package change

import (
	"cmp"
	"slices"
	"strings"

	"reviewloop/internal/pr"
)

// This file compares whole files, and keeps what the base did to them from passing for a change by the pull request.

func (s step) compareAll() Comparison {
	if s.baseMayHaveRenamed() {
		return Unknown
	}
	result := Same
	if s.before.Cut || s.after.Cut {
		result = Unknown
	}
	for _, path := range s.paths() {
		switch own := s.compareOwn(path); {
		case own == Differs && !s.baseRenamedTo(path):
			return Differs
		case own != Same:
			result = Unknown
		}
	}
	return result
}

// compareOwn is comparePatches, but for lines that left the diff while the base changed that file too. They may
// never have been the pull request's own, as when the pull request below it in a stack is squashed or amended.
func (s step) compareOwn(path string) Comparison {
	if s.sameContents(path) {
		return Same
	}
	is, _ := patchIn(s.after, path)
	switch result := s.comparePatches(path); {
	case result != Differs, !s.baseMoved():
		return result
	case s.baseEditedSource(path), s.baseLost(path):
		return Unknown
	case s.anyIsNew(path, is.addedLines()):
		return Differs
	case s.baseMayBeRewritten(), mayChange(s.baseGained(), pathInBase(s.before, path)):
		return Unknown
	}
	return Differs
}

// comparePatches says whether the two diffs remove and add the same lines in a file.
func (s step) comparePatches(path string) Comparison {
	was, wasKnown := patchIn(s.before, path)
	is, isKnown := patchIn(s.after, path)
	old, hadFile := fileIn(s.before, path)
	now, hasFile := fileIn(s.after, path)
	switch {
	case wasKnown && isKnown && slices.Equal(was.signedLines(), is.signedLines()):
		return Same
	case wasKnown && isKnown:
		return Differs
	case (!hadFile && s.before.Cut) || (!hasFile && s.after.Cut):
		return Unknown
	case old.Blob == now.Blob && old.Removed == now.Removed && hadFile == hasFile:
		return Same
	case hadFile != hasFile || old.Lines != now.Lines || !s.baseMoved():
		return Differs
	}
	// Without a patch, other contents may be the base's doing.
	return Unknown
}

// baseEditedSource reports whether a file that a diff adds may be the new name of one that the base has changed.
// GitHub shows a rename as a removal and an addition once the two are too unlike.
func (s step) baseEditedSource(path string) bool {
	isNew := func(diff *pr.Diff) bool {
		file, _ := fileIn(diff, path)
		return strings.HasPrefix(file.Patch, "@@ -0,0 ")
	}
	return (isNew(s.before) || isNew(s.after)) && slices.ContainsFunc(slices.Concat(s.before.Files, s.after.Files), func(file pr.File) bool {
		if !file.Removed && !file.Renamed {
			return false
		}
		_, changed := fileIn(s.baseGained(), cmp.Or(file.OldPath, file.Path))
		return changed
	})
}

// baseRenamedTo reports whether a file may be new to the diff because the base has given it that name.
func (s step) baseRenamedTo(path string) bool {
	if _, had := fileIn(s.before, path); had || !s.mayShowRenames() {
		return false
	}
	// A file that was edited too may show as a new one.
	_, changed := fileIn(s.baseGained(), path)
	return changed
}

// mayShowRenames reports whether the base has moved, and some file has left the diff.
func (s step) mayShowRenames() bool { return s.baseMoved() && len(s.paths()) > len(s.after.Files) }

// baseMayHaveRenamed reports whether diffs on different bases make the same edits, but not to the same files.
// It needs no diff of the base, which may be too large to read.
func (s step) baseMayHaveRenamed() bool {
	if !s.mayShowRenames() {
		return false
	}
	lines := editedLines(s.before)
	return len(lines) > 0 && slices.Equal(lines, editedLines(s.after))
}

// editedLines returns the removed and added lines of all files, sorted.
func editedLines(diff *pr.Diff) []string {
	var lines []string
	for _, file := range diff.Files {
		lines = append(lines, parsePatch(file.Patch).signedLines()...)
	}
	slices.Sort(lines)
	return lines
}
