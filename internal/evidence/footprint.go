package evidence

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
	"reviewloop/internal/secret"
)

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
func (q *Inquiry) Footprint(from, to pr.SHA) Footprint {
	return answer(q, q.question("footprint", from, to), func(f *fetcher) Footprint {
		before, after := f.ownDiff(from), f.ownDiff(to)
		if to != "" && before.MergeBase == after.MergeBase && f.parent(to, after) == from {
			// A plain commit is its own diff, which also shows a change of mode.
			before, after = new(pr.Diff), f.diff(from, to)
		}
		size := Footprint{Known: !before.Cut && !after.Cut}
		for _, path := range pathsIn(before, after) {
			old, _ := fileIn(before, path)
			now, _ := fileIn(after, path)
			if compareFile(before, after, path) == Same && old.Path == now.Path {
				continue
			}
			if size.Refused == "" && (addsForbidden(before, after, path) || f.undoesBase(before, after, path)) {
				size.Refused = path
			}
			lines := 0
			for _, n := range lineChanges(before, after, path) {
				lines += max(n, -n)
			}
			size.Lines += max(lines, now.Lines-old.Lines)
			size.Paths = append(size.Paths, path)
			if now.OldPath != "" {
				size.Paths = append(size.Paths, now.OldPath)
			}
		}
		return size
	})
}

// addsForbidden reports whether a later diff brings a secret, a conflict marker or a submodule into a file.
func addsForbidden(before, after *pr.Diff, path string) bool {
	was, _ := patchIn(before, path)
	is, _ := patchIn(after, path)
	for line, gained := range lineChanges(before, after, path) {
		if gained > 0 && (strings.HasPrefix(line, "<<<<<<< ") || strings.HasPrefix(line, ">>>>>>> ") || strings.HasPrefix(line, "Subproject commit ")) {
			return true
		}
	}
	textOf := func(sides []side) string { return strings.Join(linesOf(sides), "\n") }
	_, leaks := secret.New().FindNew(textOf(is.new), textOf(was.new), textOf(is.old))
	return leaks || strings.EqualFold(path, ".gitmodules")
}

// undoesBase reports whether a merge of the base has reversed what that changed in a file, where there was no conflict to resolve.
func (f *fetcher) undoesBase(before, after *pr.Diff, path string) bool {
	if before.MergeBase == after.MergeBase {
		return false
	}
	base, _ := patchIn(f.diff(before.MergeBase, after.MergeBase), pathInBase(before, path))
	was, _ := patchIn(before, path)
	gained := lineChanges(before, after, path)
	return slices.ContainsFunc(base.edits, func(e edit) bool {
		reversed := func(line string) bool {
			return (line[0] == '+' && gained[line[1:]] < 0) || (line[0] == '-' && gained[line[1:]] > 0)
		}
		return len(was.editsAt(e.replaces())) == 0 && slices.ContainsFunc(e.lines, reversed)
	})
}
