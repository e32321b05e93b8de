package change

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file proves that two commits make the same change, so that an approval of one may speak for the other.

// Keeps reports whether a place is surely the same in two commits. To [Reader.Compare] it also is if its lines have only moved.
func (r Reader) Keeps(place Place, from, to pr.SHA) bool {
	if place.Path == "" {
		return r.SameChange(from, to)
	}
	s := r.step(from, to)
	if place.Path = r.fullPath(place, from, s.paths()); s.sameEdits(place.Path) {
		return true
	} else if place.OldSide {
		return false
	}
	f, ok := r.rebuildAround(place, s.before, s.after)
	return ok && f.isAsAnchored(place, f.versions[s.before]) && f.isAsAnchored(place, f.versions[s.after])
}

// isAsAnchored reports whether a version has a place's lines as its anchor does. Equal lines may be
// another place's, so those around them must be equal too, unless no line has shifted.
func (f *file) isAsAnchored(place Place, v *version) bool {
	const margin = 5
	anchor := f.anchorOf(place)
	lines, found := anchor.find(place)
	pairs := align(anchor.text, v.text)
	if slices.ContainsFunc(pairs.edits(), func(e span) bool { return pairs.carry(e).size() != e.size() }) {
		lines = lines.widened(margin, len(anchor.text))
	}
	return found && pairs.keeps(lines)
}

// SameChange reports whether two commits make the same change to their bases: the same lines in the same places
// of the same files, with the same modes.
func (r Reader) SameChange(a, b pr.SHA) bool {
	s := r.step(a, b)
	paths := s.paths()
	if s.before.Cut || s.after.Cut || len(paths) != len(s.before.Files) || len(paths) != len(s.after.Files) {
		return false
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !s.sameEdits(path) }) {
		return false
	}
	return r.sameModes(a, b, paths) && (!s.baseMoved() || r.sameModes(s.before.MergeBase, s.after.MergeBase, paths))
}

// sameModes reports whether two commits have the same of some paths, with the same modes.
func (r Reader) sameModes(a, b pr.SHA, paths []string) bool {
	was, is := r.Source.Entries(a, paths), r.Source.Entries(b, paths)
	return was != nil && is != nil && all(paths, func(path string) bool { return was.Mode(path) == is.Mode(path) })
}

// sameEdits reports whether two diffs make the same edits to a file, allowing for what the base did to it in between.
func (s step) sameEdits(path string) bool {
	old, _ := fileIn(s.before, path)
	now, _ := fileIn(s.after, path)
	if old.Removed != now.Removed || old.OldPath != now.OldPath {
		return false
	}
	base, known := patchIn(s.baseGained(), pathInBase(s.before, path))
	switch {
	case !known || s.baseGained().MergeBase != s.before.MergeBase:
		// All that is left to compare is the result, and how it was reached.
		return old.Blob == now.Blob && old.Patch == now.Patch && old.Patch != ""
	case len(base.edits) == 0:
		return old.Blob == now.Blob
	}
	return old.Patch != "" && slices.EqualFunc(parsePatch(old.Patch).edits, parsePatch(now.Patch).edits, func(was, is edit) bool {
		// A conflict has been resolved by hand.
		return !base.meets(was.replaces) && base.shift(was.replaces.first) == is.replaces.first && slices.Equal(was.signed, is.signed)
	})
}
