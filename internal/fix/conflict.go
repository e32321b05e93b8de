package fix

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"reviewloop/internal/git"
	"reviewloop/internal/pr"
	"reviewloop/internal/words"
)

// bringIn is git's own merge. It changes nothing that the base has not, so it needs no guard.
func (b *bench) bringIn(ctx context.Context) (proposal, error) {
	if err := b.open(ctx); err != nil {
		return proposal{}, err
	}
	if len(b.conflicts) > 0 {
		return proposal{}, refuse("git cannot merge %s", some(b.conflicts))
	}
	// Success means that the head holds the base already.
	if _, err := b.Run(ctx, "merge-base", "--is-ancestor", string(b.Task.Base), string(b.Task.Head)); !git.Exited(err, 1) {
		return proposal{}, err
	}
	return proposal{tree: b.start}, nil
}

// checkConflictPaths refuses a conflict that only a person may resolve: taking either side as it is would be a change too.
func (b *bench) checkConflictPaths(s survey) error {
	for _, name := range b.conflicts {
		if s.protected.covers(name) {
			return refuse("the conflict is in %s, which is in protected-paths", name)
		}
		if kind := s.entries[name].mode; kind == symlink || kind == submodule {
			return refuse("the conflict is in %s, which is a symbolic link or a submodule", name)
		}
	}
	return nil
}

// withUntouchedConflicts adds the conflicting files that are as git left them, perhaps with markers.
func (b *bench) withUntouchedConflicts(s survey, changes []change) []change {
	all := slices.Clone(changes)
	for _, name := range b.conflicts {
		if !slices.ContainsFunc(changes, func(c change) bool { return c.path == name }) {
			all = append(all, change{name, s.entries[name], s.entries[name]})
		}
	}
	return all
}

// keepBase makes sure that a resolution loses none of the base's other changes.
// A file that the fixer left as the head has it gets git's merge. One that it
// edited must hold what git merged by itself.
func (b *bench) keepBase(ctx context.Context, tree pr.SHA) (pr.SHA, error) {
	head, err := b.entries(ctx, b.Task.Head)
	if err != nil {
		return "", err
	}
	departures, err := b.changes(ctx, b.start, tree)
	if err != nil {
		return "", err
	}
	var restored, edited []change
	var unresolved []string
	for _, c := range departures {
		old, existed := head[c.path]
		asHead := c.after == old || (!existed && c.after.mode == absent)
		switch conflicted := slices.Contains(b.conflicts, c.path); {
		case conflicted && asHead:
			unresolved, edited = append(unresolved, c.path), append(edited, c)
		case asHead:
			restored = append(restored, change{c.path, c.after, c.before})
		case conflicted, c.before != old && (existed || c.before.mode != absent):
			edited = append(edited, c)
		}
	}
	// Keeping the head's side is a resolution only from a fixer that has seen the merge.
	if len(restored) > 0 && len(unresolved) > 0 {
		return "", refuse("the change neither merges the base nor resolves %s", some(unresolved))
	}
	if err := b.checkKept(ctx, head, edited); err != nil {
		return "", err
	}
	return b.with(ctx, tree, restored)
}

// checkKept judges the files that both the base and the fixer changed.
func (b *bench) checkKept(ctx context.Context, head map[string]entry, edited []change) error {
	wanted := sides(edited)
	for _, c := range edited {
		wanted = append(wanted, head[c.path])
	}
	contents, err := b.read(ctx, wanted...)
	if err != nil {
		return err
	}
	for _, c := range edited {
		old, merged, conflicted := head[c.path], contents[c.before.blob], slices.Contains(b.conflicts, c.path)
		switch {
		case conflicted && !b.split(merged).marked:
			// The conflict is about the file as a whole.
		case c.before.mode == absent, c.after.mode == absent, isBinary(merged),
			c.after.mode == old.mode && c.before.mode != old.mode,
			b.split(merged).undoneBy(contents[old.blob], contents[c.after.blob]):
			return refuse("the change undoes what the base did to %s outside the conflict", c.path)
		}
	}
	return nil
}

// A mergedFile is the lines of a file as git merged it, without git's markers.
type mergedFile struct {
	settled, ours, theirs []string
	marked                bool
}

// split tells git's markers from any that the file always had by their labels, which are the two commits.
func (b *bench) split(contents string) mergedFile {
	var f mergedFile
	part := &f.settled
	for line := range strings.Lines(contents) {
		switch {
		case part == &f.settled && b.merges() && strings.HasPrefix(line, "<<<<<<< "+string(b.Task.Head)):
			part, f.marked = &f.ours, true
		case part == &f.ours && strings.TrimRight(line, "\r\n") == "=======":
			part = &f.theirs
		case part == &f.theirs && strings.HasPrefix(line, ">>>>>>> "+string(b.Task.Base)):
			part = &f.settled
		default:
			*part = append(*part, line)
		}
	}
	return f
}

func (f mergedFile) unmarked() string {
	return strings.Join(slices.Concat(f.ours, f.theirs, f.settled), "")
}

// undoneBy reports whether a resolution lacks a line that the base added
// outside the conflicts, or brings back one that it removed there. Lines may
// move, and a formatter may align them.
func (f mergedFile) undoneBy(head, resolution string) bool {
	settled, ours, theirs := tally(f.settled), tally(f.ours), tally(f.theirs)
	old, now := tally(strings.Split(head, "\n")), tally(strings.Split(resolution, "\n"))
	for line, n := range settled {
		if n+ours[line] > old[line] && now[line] < n {
			return true
		}
	}
	for line, n := range old {
		if settled[line]+ours[line] < n && now[line] >= n+theirs[line] {
			return true
		}
	}
	return false
}

// tally counts the lines that hold a word. Joining two sides often takes another bracket or blank line.
func tally(lines []string) map[string]int {
	counts := map[string]int{}
	for _, line := range lines {
		if strings.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			counts[indent+words.OneLine(line)]++
		}
	}
	return counts
}
