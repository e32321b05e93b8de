package evidence

import (
	"slices"

	"reviewloop/internal/pr"
)

// This file answers questions about the order of commits, and about earlier heads.

// IsAncestor reports whether a commit is another or comes before it. The second result is false if that is unknown.
func (q *Inquiry) IsAncestor(ancestor, commit pr.SHA) (is, known bool) {
	index := func(sha pr.SHA) int {
		return slices.IndexFunc(q.pull.Commits, func(c pr.Commit) bool { return c.SHA == sha })
	}
	switch a, c := index(ancestor), index(commit); {
	case ancestor == "" || commit == "":
		return false, false
	case ancestor == commit:
		return true, true
	case a >= 0 && c >= 0:
		return a < c, true
	}
	found := answer(q, []string{"ancestor", string(ancestor), string(commit)}, func(f *fetcher) *bool {
		if diff := f.Diff(commit, ancestor); len(diff.Commits) > 0 || !diff.Cut {
			return new(len(diff.Commits) == 0)
		}
		return nil
	})
	return found != nil && *found, found != nil
}

// InBase reports whether a commit is the base's, and so older than all of the pull request.
func (q *Inquiry) InBase(commit pr.SHA) bool {
	p := q.pull
	if p.BaseTip.NamedBy(string(commit)) {
		return true
	} else if slices.ContainsFunc(p.Commits, func(c pr.Commit) bool { return c.SHA.NamedBy(string(commit)) }) {
		return false
	}
	return answer(q, q.question("in base", commit), func(f *fetcher) bool {
		own := f.ownDiff(commit)
		return len(own.Commits) == 0 && !own.Cut
	})
}

// OnlyMergesSince reports whether every commit from the head back to an ancestor, by first parents, is a merge.
func (q *Inquiry) OnlyMergesSince(ancestor pr.SHA) bool {
	return q.onlyMergesBetween(ancestor, q.pull.Head)
}

func (q *Inquiry) onlyMergesBetween(ancestor, commit pr.SHA) bool {
	for commit != ancestor {
		i := slices.IndexFunc(q.pull.Commits, func(c pr.Commit) bool { return c.SHA == commit })
		if i < 0 || len(q.pull.Commits[i].Parents) != 2 {
			return false
		}
		commit = q.pull.Commits[i].Parents[0]
	}
	return true
}

// ChecksOn returns what summarise makes of the checks of an earlier head.
func (q *Inquiry) ChecksOn(commit pr.SHA, summarise func(Checks) []string) []string {
	return answer(q, []string{"checks", string(commit)}, func(f *fetcher) []string {
		return summarise(fetch(f, f.Checks, commit, Need{Topic: NeedChecks, Commit: commit}))
	})
}
