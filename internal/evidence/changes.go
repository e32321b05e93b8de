package evidence

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
)

// This file tells whether the pull request changed a place. It compares the pull request's own diffs, so that
// a merge of the base or a rebase is no change, and it never reads a commit's message.

// Place is what a finding is about: some lines, else a file, else anything.
type Place struct {
	Path string
	// First and Last are lines of the file as Anchor has it, or as its base has it if OldSide is set.
	Anchor      pr.SHA
	First, Last int
	OldSide     bool
}

// PlaceOf returns what a Raise is about.
func PlaceOf(e *Event) Place {
	t := e.Source.Thread
	if t == nil {
		return Place{Path: e.Finding.Path}
	}
	first := t.FirstLine
	if first == 0 {
		first = t.LastLine
	}
	return Place{t.Path, t.Commit, first, t.LastLine, t.OnOldSide}
}

// Comparison says whether two commits differ in a place.
type Comparison string

// The comparisons.
const (
	Unknown Comparison = ""
	Same    Comparison = "same"
	Differs Comparison = "differs"
)

// question names a question about the pull request's own diff, which depends on its base.
func (q *Inquiry) question(what string, commits ...pr.SHA) []string {
	question := []string{what, q.pull.Base}
	for _, commit := range commits {
		question = append(question, string(commit))
	}
	return question
}

func (p Place) String() string {
	return strings.Join([]string{p.Path, string(p.Anchor), strconv.Itoa(p.First), strconv.Itoa(p.Last), strconv.FormatBool(p.OldSide)}, " ")
}

// Compare says whether the pull request changed a place between two commits. If its lines were
// gone by the first, it looks at those that replaced them. Where it cannot follow them, the file stands in.
func (q *Inquiry) Compare(place Place, from, to pr.SHA) Comparison {
	if from == to && from != "" {
		return Same
	} else if !q.pull.LastEvent(pr.BaseChanged).IsZero() && q.onlyMergesBetween(from, to) {
		// What came from the former base may now look like the pull request's own.
		return Unknown
	}
	return answer(q, q.question("compare "+place.String(), from, to), func(f *fetcher) Comparison {
		before, after := f.ownDiff(from), f.ownDiff(to)
		if place.Path == "" {
			return f.compareAll(before, after)
		}
		place.Path = f.fullPath(place, from, pathsIn(before, after))
		_, had := fileIn(before, place.Path)
		if _, has := fileIn(after, place.Path); !had && !has && f.compareAll(before, after) != Same {
			// It may go by another name in both.
			return Unknown
		}
		if sameContents(before, after, place.Path) {
			return Same
		}
		result := f.compareText(place, before, after)
		switch {
		case result != Differs, place.Last == 0:
		case f.editsElsewhere(place, before, after):
			return Same
		case f.baseTookEarlierCommit(before, after, place.Path):
			return Unknown
		}
		return result
	})
}

// compareText is Compare for a place in a file, which it follows by its text.
func (f *fetcher) compareText(place Place, before, after *pr.Diff) Comparison {
	was, wasKnown := patchIn(before, place.Path)
	is, isKnown := patchIn(after, place.Path)
	passage := f.passageAt(place, was, 0)
	if passage == nil && place.Last != 0 && !place.OldSide {
		var telling bool
		if passage, telling = f.standIn(place, was, is); !telling && isKnown {
			return Unknown
		}
	}
	switch {
	case mayHaveMoved(before, after, place.Path, passage), f.baseTookOver(place, before, after, passage):
		return Unknown
	case len(passage) == 0 || !wasKnown || !isKnown:
		return f.compareOwn(before, after, place.Path)
	case is.addsAsOften(was, passage):
	case was.differsIn(is, passage) && was.differsIn(is, was.setApart(passage, place.First)):
		if edited := lineChanges(before, after, place.Path); slices.ContainsFunc(passage, func(line string) bool { return edited[line] != 0 }) {
			return Differs
		}
		// Only lines that the pull request leaves alone have changed, or something has come between them.
		return f.unlessByBase(before, after, place.Path)
	}
	return Same
}

// standIn returns what has replaced a place's lines in one patch, and whether comparing that with a later patch tells anything.
func (f *fetcher) standIn(place Place, was, is patch) (passage []string, telling bool) {
	anchored, _ := patchIn(f.ownDiff(place.Anchor), place.Path)
	original, passage := anchored.passage(false, place.First, place.Last, 0), was.inPlaceOf(anchored, place.First, place.Last)
	switch {
	case original == nil:
		return passage, true
	case passage == nil:
		// Neither may touch that part of the file.
		return nil, len(was.new) == 0 || is.inPlaceOf(anchored, place.First, place.Last) != nil
	}
	// The lines may be back, beside what replaced them.
	return passage, is.gain(original) <= was.gain(original) || was.differsIn(is, passage)
}

// fullPath returns the file that a place means. Outside a thread, a reviewer may have left out the leading folders.
func (f *fetcher) fullPath(place Place, commit pr.SHA, changed []string) string {
	longer := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !strings.HasSuffix(path, "/"+place.Path) })
	if place.Anchor != "" || len(longer) != 1 || slices.Contains(changed, place.Path) {
		return place.Path
	}
	if tree := f.entries(commit, []string{place.Path}); tree == nil || tree[place.Path] != "" {
		return place.Path
	}
	return longer[0]
}

// mayHaveMoved reports whether another file has gained a passage, or the contents of a file that has left the diff.
// GitHub shows no rename of a file that the pull request itself added.
func mayHaveMoved(before, after *pr.Diff, path string, passage []string) bool {
	old, had := fileIn(before, path)
	now, has := fileIn(after, path)
	has = has && !now.Removed
	return had && slices.ContainsFunc(after.Files, func(file pr.File) bool {
		was, known := fileIn(before, file.Path)
		if was.Removed || was.Path != file.Path {
			// The pull request gives a file its old name back.
			was, known = pr.File{}, false
		}
		if file.Path == now.Path || (known && was.Patch == file.Patch) {
			return false
		}
		return (!known && file.Blob == old.Blob) || ((!has || isDistinctive(passage)) && passage != nil && parsePatch(file.Patch).gain(passage) > parsePatch(was.Patch).gain(passage))
	})
}

// isDistinctive reports whether a passage is too long to be written again by chance, as "return err" is.
func isDistinctive(passage []string) bool {
	const characters = 30
	return len(strings.Join(strings.Fields(strings.Join(passage, " ")), "")) >= characters
}

// passageAt returns a place's lines, or nil if it has none or a later patch no longer has them as they were.
func (f *fetcher) passageAt(place Place, later patch, margin int) []string {
	if place.Last == 0 {
		return nil
	}
	anchored, _ := patchIn(f.ownDiff(place.Anchor), place.Path)
	passage := anchored.passage(place.OldSide, place.First, place.Last, margin)
	if passage == nil || anchored.differsIn(later, passage) {
		return nil
	}
	return passage
}

func compareFile(before, after *pr.Diff, path string) Comparison {
	was, wasKnown := patchIn(before, path)
	is, isKnown := patchIn(after, path)
	old, hadFile := fileIn(before, path)
	now, hasFile := fileIn(after, path)
	switch {
	case wasKnown && isKnown && slices.Equal(was.changedLines(), is.changedLines()):
		return Same
	case wasKnown && isKnown:
		return Differs
	case (!hadFile && before.Cut) || (!hasFile && after.Cut):
		return Unknown
	case old.Blob == now.Blob && old.Removed == now.Removed && hadFile == hasFile:
		return Same
	case hadFile != hasFile || old.Lines != now.Lines || before.MergeBase == after.MergeBase:
		return Differs
	}
	// Without a patch, other contents may be the base's doing.
	return Unknown
}

// compareOwn is compareFile, but for lines that left the diff while the base changed that file too. They may
// never have been the pull request's own, as when the pull request below it in a stack is squashed or amended.
func (f *fetcher) compareOwn(before, after *pr.Diff, path string) Comparison {
	if sameContents(before, after, path) {
		return Same
	}
	result := compareFile(before, after, path)
	if result != Differs || before.MergeBase == after.MergeBase {
		return result
	}
	if f.baseEditedSource(before, after, path) || f.baseTookEarlierCommit(before, after, path) {
		return Unknown
	} else if is, _ := patchIn(after, path); addsNew(is.changedLines(), before, after, path) {
		return Differs
	} else if f.pull.Base != f.pull.Repository.DefaultBranch {
		// A rewritten base no longer shows what it has dropped.
		return Unknown
	}
	return f.unlessByBase(before, after, path)
}

func (f *fetcher) compareAll(before, after *pr.Diff) Comparison {
	if baseMayHaveRenamed(before, after) {
		return Unknown
	}
	result := Same
	if before.Cut || after.Cut {
		result = Unknown
	}
	for _, path := range pathsIn(before, after) {
		switch own := f.compareOwn(before, after, path); {
		case own == Differs && !f.baseRenamedTo(before, after, path):
			return Differs
		case own != Same:
			result = Unknown
		}
	}
	return result
}
