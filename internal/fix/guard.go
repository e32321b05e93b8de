package fix

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"reviewloop/internal/loop"
	"reviewloop/internal/pr"
)

// The limits on one fix, beside max-fix-lines.
const (
	// MaxResultBytes bounds result.json, and MaxPatchBytes changes.patch.
	MaxResultBytes = 1 << 20
	MaxPatchBytes  = 16 << 20
	// MaxFiles is how many paths may change. A rename counts as two.
	MaxFiles = 500
	// MaxGrowthBytes bounds a new file, what an old one grows by, and all changed binary files together.
	MaxGrowthBytes = 1 << 20
	// MaxTouchedBytes bounds the contents of the changed files, before and after together.
	MaxTouchedBytes = 64 << 20
)

// A startTree is the tree that a fix starts from, and the paths that are protected in it.
type startTree struct {
	entries   map[string]entry
	protected protectedPaths
}

func (a *attempt) readStartTree(ctx context.Context) (startTree, error) {
	entries, err := a.entries(ctx, a.start)
	if err != nil {
		return startTree{}, err
	}
	links := maps.Clone(entries)
	maps.DeleteFunc(links, func(_ string, e entry) bool { return e.mode != symlink })
	targets, err := a.readBlobs(ctx, slices.Collect(maps.Values(links))...)
	s := startTree{entries, protectedPaths{globs: a.protected.globs}}
	for _, name := range slices.Sorted(maps.Keys(links)) {
		if target := targets[links[name].blob]; !path.IsAbs(target) {
			s.protected.links = append(s.protected.links, link{canonicalPath(name), canonicalPath(path.Join(path.Dir(name), target))})
		}
	}
	return s, err
}

// guard refuses a tree that no fixer may make, and otherwise says what it changes.
func (a *attempt) guard(ctx context.Context, tree pr.SHA) ([]loop.Edit, error) {
	changes, err := a.changes(ctx, a.start, tree)
	if err != nil {
		return nil, err
	}
	if len(changes) > MaxFiles {
		return nil, refuse("the change touches %d files, and the limit is %d", len(changes), MaxFiles)
	}
	s, err := a.readStartTree(ctx)
	if err != nil {
		return nil, err
	}
	if err := a.checkConflictPaths(s); err != nil {
		return nil, err
	}
	if err := a.checkPaths(s, changes); err != nil {
		return nil, err
	}
	if err := a.checkContents(ctx, a.withUntouchedConflicts(s, changes)); err != nil {
		return nil, err
	}
	lines, err := a.changedLines(ctx, a.start, tree)
	if err != nil {
		return nil, err
	}
	if lines > a.config.MaxLines {
		return nil, refuse("the change adds and removes %d lines, and max-fix-lines is %d", lines, a.config.MaxLines)
	}
	var edits []loop.Edit
	for _, c := range changes {
		edits = append(edits, loop.Edit{Path: c.path, Before: c.before.blob, After: c.after.blob})
	}
	return edits, nil
}

func (a *attempt) checkPaths(s startTree, changes []change) error {
	for _, c := range changes {
		if err := a.checkPath(s, c); err != nil {
			return err
		}
	}
	return checkCaseCollisions(s, changes)
}

func (a *attempt) checkPath(s startTree, c change) error {
	kind, leaks := a.config.Secrets.Find(c.path)
	switch {
	case s.protected.covers(c.path):
		return refuse("the change touches %s, which is in protected-paths", c.path)
	case c.before.mode == symlink || c.after.mode == symlink:
		return refuse("the change touches the symbolic link %s", c.path)
	case c.before.mode == submodule || c.after.mode == submodule || canonicalPath(c.path) == ".gitmodules":
		return refuse("the change touches a submodule, at %s", c.path)
	case c.before.mode == absent && leaks:
		return refuse("the name of a new file holds %s", kind)
	case c.before.mode == absent && strings.ContainsFunc(c.path, unicode.IsControl):
		return refuse("the name of the new file %q holds a control character", c.path)
	}
	return nil
}

// checkCaseCollisions refuses a new file that macOS or Windows could not check out beside an old one.
func checkCaseCollisions(s startTree, changes []change) error {
	if !slices.ContainsFunc(changes, func(c change) bool { return c.before.mode == absent }) {
		return nil
	}
	kept := maps.Clone(s.entries)
	for _, c := range changes {
		if c.after.mode == absent {
			delete(kept, c.path)
		}
	}
	spelled := map[string]string{}
	for name := range kept {
		spelled[canonicalPath(name)] = name
	}
	for _, c := range changes {
		if c.before.mode != absent {
			continue
		}
		for name := c.path; name != "."; name = path.Dir(name) {
			if other, taken := spelled[canonicalPath(name)]; taken {
				return refuse("the new path %s differs from %s only in letter case or the like", name, other)
			}
		}
		spelled[canonicalPath(c.path)] = c.path
	}
	return nil
}

func (a *attempt) checkContents(ctx context.Context, changes []change) error {
	contents, err := a.readBlobs(ctx, entriesOf(changes)...)
	if err != nil {
		return err
	}
	// A test key may move from one file to another.
	var earlier []string
	for _, c := range changes {
		earlier = append(earlier, contents[c.before.blob])
	}
	binary := 0
	for _, c := range changes {
		after := contents[c.after.blob]
		if a.onlyMoved(c, changes) {
			continue
		}
		if err := a.checkFile(c.path, contents[c.before.blob], after, earlier...); err != nil {
			return err
		}
		if isBinary(after) && c.before.blob != c.after.blob {
			binary += len(after)
		}
	}
	if binary > MaxGrowthBytes {
		return refuse("the change holds more than %s of binary files", mebibytes(MaxGrowthBytes))
	}
	return nil
}

// onlyMoved reports whether a file's contents are those of another that left its place, and had no conflict there.
func (a *attempt) onlyMoved(c change, changes []change) bool {
	return slices.ContainsFunc(changes, func(from change) bool {
		return from.after.mode == absent && from.before.blob == c.after.blob && !slices.Contains(a.conflicts, from.path)
	})
}

func entriesOf(changes []change) []entry {
	var all []entry
	for _, c := range changes {
		all = append(all, c.before, c.after)
	}
	return all
}

// checkFile checks one file's new contents. A secret that one of the earlier texts already holds is allowed.
func (a *attempt) checkFile(name, before, after string, earlier ...string) error {
	if len(after)-len(before) > MaxGrowthBytes {
		return refuse("%s grows by more than %s", name, mebibytes(MaxGrowthBytes))
	}
	if kind, found := a.config.Secrets.FindNew(after, earlier...); found {
		return refuse("the change puts %s into %s", kind, name)
	}
	if before != "" && !isBinary(before) && isBinary(after) {
		return refuse("the change turns the text file %s into a binary one", name)
	}
	conflicted := slices.Contains(a.conflicts, name)
	if !isBinary(after) && countMarkers(after, conflicted) > countMarkers(a.parseMerged(before).unmarked(), conflicted) {
		return refuse("%s holds a conflict marker", name)
	}
	return nil
}

// countMarkers counts conflict markers. A row of equals signs is also a
// heading's underline, so it counts only in a file that had a conflict.
func countMarkers(contents string, conflicted bool) int {
	n := 0
	for line := range strings.Lines(contents) {
		if pr.IsConflictMarker(line) || (conflicted && strings.TrimSpace(line) == "=======") {
			n++
		}
	}
	return n
}
