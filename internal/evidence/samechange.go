package evidence

import (
	"cmp"
	"slices"
	"strings"

	"reviewloop/internal/pr"
)

// This file proves that two commits make the same change, so that an approval of one may speak for the other.

// Keeps reports whether a place is surely the same in two commits. To [Inquiry.Compare] it also is if its lines have only moved.
func (q *Inquiry) Keeps(place Place, from, to pr.SHA) bool {
	if same := q.Compare(place, from, to) == Same; !same || from == to {
		return same
	} else if place.Path == "" {
		return q.SameChange(from, to)
	}
	return answer(q, q.question("keeps "+place.String(), from, to), func(f *fetcher) bool {
		before, after := f.ownDiff(from), f.ownDiff(to)
		place.Path = f.fullPath(place, from, pathsIn(before, after))
		return f.sameEdits(before, after, place.Path) || (place.Last != 0 && f.isAsAnchored(place, before) && f.isAsAnchored(place, after))
	})
}

// SameChange reports whether two commits make the same change to their bases: the same lines in the same places
// of the same files, with the same modes.
func (q *Inquiry) SameChange(a, b pr.SHA) bool {
	return answer(q, q.question("same change", a, b), func(f *fetcher) bool {
		before, after := f.ownDiff(a), f.ownDiff(b)
		paths := pathsIn(before, after)
		if before.Cut || after.Cut || len(paths) != len(before.Files) || len(paths) != len(after.Files) {
			return false
		}
		if slices.ContainsFunc(paths, func(path string) bool { return !f.sameEdits(before, after, path) }) {
			return false
		}
		was, is := f.entries(a, paths), f.entries(b, paths)
		return was != nil && is != nil && !slices.ContainsFunc(paths, func(path string) bool {
			oldMode, _, _ := strings.Cut(was[path], " ")
			newMode, _, _ := strings.Cut(is[path], " ")
			return oldMode != newMode
		})
	})
}

func (f *fetcher) entries(commit pr.SHA, paths []string) pr.Tree {
	need := Need{Topic: NeedEntries, Commit: commit, Name: strings.Join(paths, "\x00")}
	return fetch(f, f.Entries, need, need)
}

// sameEdits reports whether two diffs make the same edits to a file, allowing for what the base did to it in between.
func (f *fetcher) sameEdits(before, after *pr.Diff, path string) bool {
	old, _ := fileIn(before, path)
	now, _ := fileIn(after, path)
	if old.Removed != now.Removed || old.OldPath != now.OldPath {
		return false
	}
	var base patch
	if before.MergeBase != after.MergeBase {
		moved, known := f.diff(before.MergeBase, after.MergeBase), false
		if base, known = patchIn(moved, cmp.Or(old.OldPath, path)); !known || moved.MergeBase != before.MergeBase {
			// All that is left to compare is the result, and how it was reached.
			return old.Blob == now.Blob && old.Patch == now.Patch && old.Patch != ""
		}
	}
	if len(base.edits) == 0 {
		return old.Blob == now.Blob
	}
	return old.Patch != "" && slices.EqualFunc(parsePatch(old.Patch).edits, parsePatch(now.Patch).edits, func(was, is edit) bool {
		// Edits that overlap or adjoin are a conflict, which someone has resolved by hand.
		conflicts := len(base.editsAt(was.replaces())) > 0
		return !conflicts && base.shift(was.at) == is.at && slices.Equal(was.lines, is.lines)
	})
}
