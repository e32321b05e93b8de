// Package change tells what a pull request did to its code between two commits. It is pure.
//
// It reads the pull request's own diff at each commit, which is its diff against the base. So a merge of
// the base or a rebase is no change, and a commit's message counts for nothing.
//
// A place is what a finding is about: some lines, else a file, else anything.
//
// A version is a file as one commit has it, rebuilt from those diffs and brought onto one base with the other versions.
// Lines are followed from version to version by aligning them. Where that leaves a doubt, nothing has changed.
package change

import (
	"slices"
	"strconv"
	"strings"

	"reviewloop/internal/pr"
)

// Source gives what GitHub shows of commits.
type Source interface {
	// Diff returns what to changes since its merge base with from. One that cannot be had is cut, and has no files.
	Diff(from, to pr.SHA) *pr.Diff
	// Entries returns those of the paths that a commit has, or nil if that is unknown.
	Entries(commit pr.SHA, paths []string) pr.Tree
}

// Reader answers questions about the commits of one pull request.
type Reader struct {
	Pull   *pr.PullRequest
	Source Source
}

// Place is what a finding is about: some lines, else a file, else anything.
type Place struct {
	Path string
	// First and Last are lines of the file as Anchor has it, or as its base has it if OldSide is set.
	Anchor      pr.SHA
	First, Last int
	OldSide     bool
}

// HasLines reports whether it is narrower than a file.
func (p Place) HasLines() bool { return p.Last != 0 }

func (p Place) String() string {
	return strings.Join([]string{p.Path, string(p.Anchor), strconv.Itoa(p.First), strconv.Itoa(p.Last), strconv.FormatBool(p.OldSide)}, " ")
}

// Comparison says whether two commits differ in a place.
type Comparison string

// The comparisons.
const (
	Unknown Comparison = ""
	Same    Comparison = "same"
	Differs Comparison = "differs"
)

// Compare says whether the pull request changed a place between two commits. If its lines were gone by the first,
// it looks at those that replaced them. Lines that have only moved are the same. Without a patch, the file stands in.
func (r Reader) Compare(place Place, from, to pr.SHA) Comparison {
	s := r.step(from, to)
	if place.Path == "" {
		return s.compareAll()
	}
	place.Path = r.fullPath(place, from, s.paths())
	_, had := fileIn(s.before, place.Path)
	_, has := fileIn(s.after, place.Path)
	switch {
	case !had && !has && s.compareAll() != Same:
		// It may go by another name in both.
		return Unknown
	case s.sameContents(place.Path):
		return Same
	}
	if file, ok := r.rebuildAround(place, s.before, s.after); ok {
		return file.compareLines(place, s)
	} else if s.mayHaveMoved(place.Path, nil, nil) {
		return Unknown
	}
	return s.compareOwn(place.Path)
}

// ownDiff returns the pull request's own diff as it was at one commit.
func (r Reader) ownDiff(commit pr.SHA) *pr.Diff { return r.Source.Diff(r.Pull.BaseTip, commit) }

// Commit returns a commit that the pull request has or had, or the zero Commit.
func (r Reader) Commit(sha pr.SHA) pr.Commit {
	isIt := func(c pr.Commit) bool { return c.SHA == sha }
	commits := r.Pull.Commits
	if !slices.ContainsFunc(commits, isIt) {
		commits = r.ownDiff(sha).Commits
	}
	if i := slices.IndexFunc(commits, isIt); i >= 0 {
		return commits[i]
	}
	return pr.Commit{}
}

// Parent returns a commit's first parent, or "".
func (r Reader) Parent(commit pr.SHA) pr.SHA {
	if parents := r.Commit(commit).Parents; len(parents) > 0 {
		return parents[0]
	}
	return ""
}

// fullPath returns the file that a place means. Outside a thread, a reviewer may have left out the leading folders.
func (r Reader) fullPath(place Place, commit pr.SHA, changed []string) string {
	longer := slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return !strings.HasSuffix(path, "/"+place.Path) })
	if place.Anchor != "" || len(longer) != 1 || slices.Contains(changed, place.Path) {
		return place.Path
	}
	if tree := r.Source.Entries(commit, []string{place.Path}); tree == nil || tree[place.Path] != "" {
		return place.Path
	}
	return longer[0]
}
