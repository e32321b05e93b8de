package loop

import (
	"slices"

	"reviewloop/internal/words"
)

// Tree is a tree that the branch has had, and what our fix of it was for.
type Tree struct {
	Tree string `json:"tree"`
	// Position is the finding for which we changed it, and By who raised that.
	Position string `json:"position,omitempty"`
	By       string `json:"by,omitempty"`
	// Files names the files that the fix replaced, each by its path and old contents.
	Files []string `json:"files,omitempty"`
}

// keptFiles bounds the files that are remembered of one fix.
const keptFiles = 20

func fileVersion(path string, blob string) string { return digest(8, path, blob) }

// noteTree remembers the head's tree, and gives its entry.
func (d *decider) noteTree() *Tree {
	s, name := d.state, words.Clip(string(d.pull.HeadTree), 12)
	if len(s.Trees) == 0 || s.Trees[len(s.Trees)-1].Tree != name {
		s.Trees = newest(append(s.Trees, Tree{Tree: name}), keptTrees)
	}
	return &s.Trees[len(s.Trees)-1]
}

// remember notes what a fix is about to replace.
func (d *decider) remember(t *Task, work *Work) {
	tree := d.noteTree()
	tree.By, tree.Position, tree.Files = t.proposer(), t.position(), nil
	if t.Cause != CauseReview {
		return
	}
	for _, edit := range work.Changes[:min(len(work.Changes), keptFiles)] {
		tree.Files = append(tree.Files, fileVersion(edit.Path, string(edit.Before)))
	}
}

func (t *Task) proposer() string {
	if len(t.Items) == 0 {
		return ""
	}
	if by := t.Items[0].By; by.Login != "" {
		return by.String()
	}
	return t.Items[0].Reviewer
}

// position says in a few words why a task wants its change.
func (t *Task) position() string {
	switch {
	case len(t.Items) == 0:
		return "the fix of " + t.subject()
	case t.Items[0].Private:
		return "finding " + code(t.Items[0].ID) + " by " + code(t.proposer())
	}
	return code(t.Items[0].Title) + " by " + code(t.proposer())
}

// goesInCircles stops a fix that brings back an earlier tree, or a file as it was before another reviewer had it changed.
func (d *decider) goesInCircles(t *Task, work *Work) *Stop {
	if work.Tree == "" || t.Cause == CauseConflict || t.Method == BringIn {
		return nil
	}
	// The last entry is the tree that is being fixed.
	for _, tree := range slices.Backward(d.state.Trees[:max(0, len(d.state.Trees)-1)]) {
		undoes := t.Cause == CauseReview && tree.By != t.proposer() && slices.ContainsFunc(work.Changes, func(e Edit) bool {
			return slices.Contains(tree.Files, fileVersion(e.Path, string(e.After)))
		})
		if !undoes && tree.Tree != words.Clip(string(work.Tree), 12) {
			continue
		}
		earlier := tree.Position
		if earlier == "" {
			earlier = "the author's own change"
		}
		return going(ChangesUnresolved, "Decide between two positions, since the fix for one undoes the other: %s, against %s.", t.position(), earlier).kept()
	}
	return nil
}
