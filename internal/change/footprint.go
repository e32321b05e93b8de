package change

import (
	"cmp"
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/secret"
)

// This file measures a push by an agent, for the guard that our own commits pass before they are made.

// Footprint is the size of a push.
type Footprint struct {
	Paths []string
	Lines int
	// Refused is a file with a change that no fixer may make, whatever its path.
	Refused string `json:",omitempty"`
	// Known is false if not all of it could be read.
	Known bool
}

// Footprint returns what the pull request's own diff gained or lost between two commits.
func (r Reader) Footprint(from, to pr.SHA) Footprint {
	s := r.step(from, to)
	if to != "" && !s.baseMoved() && r.Parent(to) == from {
		// A plain commit is its own diff, which also shows a change of mode.
		s.after = r.Source.Diff(from, to)
		s.before = &pr.Diff{MergeBase: s.after.MergeBase}
	}
	size := Footprint{Known: !s.before.Cut && !s.after.Cut}
	for _, path := range s.paths() {
		old, _ := fileIn(s.before, path)
		now, _ := fileIn(s.after, path)
		if s.comparePatches(path) == Same && old.Path == now.Path && (s.sameContents(path) || s.sameEdits(path)) {
			continue
		}
		if size.Refused == "" && (s.addsForbidden(path) || s.undoesBase(path) || r.isLink(now, from, to)) {
			size.Refused = path
		}
		lines := 0
		for _, n := range s.lineCounts(path) {
			lines += max(n, -n)
		}
		size.Lines += max(lines, now.Lines-old.Lines)
		size.Paths = append(size.Paths, without([]string{path, old.OldPath, now.OldPath}, []string{""})...)
	}
	return size
}

// addsForbidden reports whether the later diff brings a secret, a conflict marker or a submodule into a file.
func (s step) addsForbidden(path string) bool {
	for line, gained := range s.lineCounts(path) {
		if gained > 0 && (pr.IsConflictMarker(line) || strings.HasPrefix(line, "Subproject commit ")) {
			return true
		}
	}
	was, _ := patchIn(s.before, path)
	is, _ := patchIn(s.after, path)
	_, leaks := secret.New().FindNew(textOf(is.new), textOf(was.new), textOf(is.old))
	return leaks || strings.EqualFold(path, ".gitmodules")
}

func textOf(sides []side) string {
	var lines []string
	for _, s := range sides {
		lines = append(lines, s.lines...)
	}
	return strings.Join(lines, "\n")
}

// isLink reports whether a changed file is a symbolic link in one of some commits. A patch shows
// a link as one line without a line break, and only such a file is worth the request for its mode.
func (r Reader) isLink(changed pr.File, commits ...pr.SHA) bool {
	p := parsePatch(changed.Patch)
	if !strings.Contains(changed.Patch, "\n\\") || !slices.ContainsFunc(slices.Concat(p.old, p.new), func(s side) bool { return len(s.lines) == 1 }) {
		return false
	}
	return slices.ContainsFunc(commits, func(commit pr.SHA) bool {
		return r.Source.Entries(commit, []string{changed.Path}).Mode(changed.Path) == pr.LinkMode
	})
}

// undoesBase reports whether a merge of the base has touched what that changed in a file, where there was no conflict to resolve.
func (s step) undoesBase(path string) bool {
	changed, byBase := fileIn(s.baseGained(), pathInBase(s.before, path))
	if !byBase {
		// A list that is cut may lack it, but a file in conflict was the pull request's before.
		_, had := fileIn(s.before, path)
		return s.baseGained().Cut && !had
	}
	nameBefore := cmp.Or(changed.OldPath, changed.Path)
	_, had := fileIn(s.before, nameBefore)
	now, has := fileIn(s.after, changed.Path)
	was, _ := patchIn(s.before, nameBefore)
	base, is := parsePatch(changed.Patch), parsePatch(now.Patch)
	if renamesBack := changed.Renamed && (now.Removed || now.Path == nameBefore); renamesBack || len(base.edits) == 0 || now.Patch == "" {
		// No lines show what became of it.
		return has && (renamesBack || !had)
	}
	return slices.ContainsFunc(base.edits, func(e edit) bool { return !was.meets(e.replaces) && is.meets(e.result) })
}
