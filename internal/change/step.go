package change

import (
	"slices"
	"strings"

	"reviewloop/internal/pr"
)

// step is the pull request's own diff at one commit and at another.
type step struct {
	Reader
	before, after *pr.Diff
}

func (r Reader) step(from, to pr.SHA) step { return step{r, r.ownDiff(from), r.ownDiff(to)} }

func (s step) baseMoved() bool { return s.before.MergeBase != s.after.MergeBase }

// baseMayBeRewritten reports whether the base is a branch such as the one below in a stack, and has moved. Then no diff shows what it has dropped.
func (s step) baseMayBeRewritten() bool {
	return s.baseMoved() && s.Pull.Base != s.Pull.Repository.DefaultBranch
}

// baseGained returns what the later base has that the earlier one lacks.
func (s step) baseGained() *pr.Diff {
	if !s.baseMoved() {
		return &pr.Diff{MergeBase: s.before.MergeBase}
	}
	return s.Source.Diff(s.before.MergeBase, s.after.MergeBase)
}

// baseLost reports whether only the earlier base has a commit that changes a file. That is so where the base has
// taken in a commit of the earlier head: the work is missing from that diff, while its rebased copy shows in the later one.
func (s step) baseLost(path string) bool {
	if s.baseGained().MergeBase == s.before.MergeBase {
		return false
	}
	_, changed := fileIn(s.Source.Diff(s.after.MergeBase, s.before.MergeBase), path)
	return changed
}

// paths returns the files that either diff changes.
func (s step) paths() []string {
	var paths []string
	for _, file := range slices.Concat(s.before.Files, s.after.Files) {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// sameContents reports whether both diffs have a file, and leave it byte for byte the same.
func (s step) sameContents(path string) bool {
	old, had := fileIn(s.before, path)
	now, has := fileIn(s.after, path)
	return had && has && old.Blob != "" && old.Blob == now.Blob && old.Removed == now.Removed
}

// lineCounts returns, for each line of a file, how many more of it the pull request accounts for after than before.
func (s step) lineCounts(path string) map[string]int {
	counts := map[string]int{}
	for weight, diff := range map[int]*pr.Diff{-1: s.before, 1: s.after} {
		p, _ := patchIn(diff, path)
		for _, line := range p.signedLines() {
			if counts[line[1:]] += weight * map[byte]int{'+': 1, '-': -1}[line[0]]; counts[line[1:]] == 0 {
				delete(counts, line[1:])
			}
		}
	}
	return counts
}

// anyIsNew reports whether the later diff adds one of some lines to a file, and the earlier one did not. A line that
// it only moves is not new: which of two passages that changed places is shown as moved depends on the base.
func (s step) anyIsNew(path string, lines []string) bool {
	was, _ := patchIn(s.before, path)
	is, _ := patchIn(s.after, path)
	earlier, later, counts := was.addedLines(), is.addedLines(), s.lineCounts(path)
	return slices.ContainsFunc(lines, func(line string) bool {
		return counts[line] > 0 && slices.Contains(later, line) && !slices.Contains(earlier, line)
	})
}

// mayHaveMoved reports whether another file has gained a passage, or the contents of a file that has left the diff.
// GitHub shows no rename of a file that the pull request itself added. A short passage counts only if nothing has replaced it.
func (s step) mayHaveMoved(path string, passage, replacement []string) bool {
	old, had := fileIn(s.before, path)
	now, has := fileIn(s.after, path)
	telling := !has || len(replacement) == 0 || isDistinctive(passage)
	return slices.ContainsFunc(s.after.Files, func(file pr.File) bool {
		was, known := fileIn(s.before, file.Path)
		if was.Removed || was.Path != file.Path {
			// The pull request gives a file its old name back.
			was, known = pr.File{}, false
		}
		if file.Path == now.Path || (known && was.Patch == file.Patch) {
			return false
		}
		return (had && !known && file.Blob == old.Blob) || (telling && parsePatch(file.Patch).gain(passage) > parsePatch(was.Patch).gain(passage))
	})
}

// isDistinctive reports whether a passage is too long to be written again by chance, as "return err" is.
func isDistinctive(passage []string) bool {
	const characters = 30
	return len(unspaced(strings.Join(passage, " "))) >= characters
}
