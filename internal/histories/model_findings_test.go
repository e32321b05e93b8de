package histories

import (
	"slices"
	"time"
)

// open says whether a statement is a blocking finding that nothing closes.
func (m *model) open(s statement) truth {
	blocks := m.blocks(s)
	if blocks == no {
		return no
	}
	closed := max(m.approvedSince(s), m.withdrawn(s), m.resolved(s), m.dismissal(s))
	if s.meaning == hold {
		closed = max(closed, m.lifted(s))
	} else {
		closed = max(closed, m.changed(s), m.fixed(s))
	}
	return min(blocks, not(closed))
}

// blocks says whether a statement is a blocking finding at all.
func (m *model) blocks(s statement) truth {
	counts := m.counts(s.post)
	// The rules do not say whether a formal approval outweighs the words that come with it.
	if s.inDismissedReview() || (s.post.state == approved && !s.edited) {
		counts = min(counts, maybe)
	}
	switch {
	case s.meaning == hold:
		return max(is((m.writes(s.by) || s.by == m.author) && !s.inDismissedReview()), min(counts, maybe))
	case s.by == m.author:
		return no
	case s.meaning == doubt || s.meaning == unclear || s.meaning == answer || (s.meaning == nit && s.by.isBot() && !m.named(s.by)):
		return min(counts, maybe)
	case s.meaning != blocker:
		return no
	case s.post.surface == inThread || slices.Contains(m.reviewers, s.by):
		return counts
	case m.noReviewer || (len(m.reviewers) == 0 && len(m.requests) > 0 && s.at.After(m.requests[0].at)):
		return counts
	}
	return min(counts, maybe)
}

// approvedSince says whether the later approval of a finding's author closes it.
func (m *model) approvedSince(finding statement) truth {
	closed := no
	for _, s := range m.prose {
		if s.by != finding.by || s.post.dismissed {
			continue
		}
		if at := s.post.createdAt(); s.post.state == approved && at.After(finding.at) {
			// GitHub may move a review's commit on a force-push, so one of another commit than the head of its time is unsure.
			sure := max(maybe, is(s.post.commit == s.post.revisions[0].head))
			closed = max(closed, min(sure, m.covers(s.post.commit, finding), m.upheld(s.by, at)))
		}
		onlyNits := s.meaning == summary && m.onlyNits(s.post)
		if (s.meaning != approval && s.meaning != goAhead && !onlyNits) || !s.at.After(finding.at) {
			continue
		}
		weight := max(maybe, is(s.by == codex && m.named(codex) && !onlyNits && !s.tampered && m.isAnotherReview(s, finding)))
		if s.by == cursor {
			weight = perhaps(m.disputed(finding))
		}
		closed = max(closed, min(weight, m.covers(s.about(), finding), m.upheld(s.by, s.at)))
	}
	return closed
}

// isAnotherReview reports whether a bot's verdict is surely not the summary of the review that raised a finding.
// A request begins a review only of the head of its time.
func (m *model) isAnotherReview(verdict, finding statement) bool {
	return (verdict.about() != finding.about() && verdict.about() != finding.head) || slices.ContainsFunc(m.requests, func(r request) bool {
		return r.to == verdict.by && r.head == verdict.about() && r.at.After(finding.at) && r.at.Before(verdict.at)
	})
}

// covers says whether an approval of this commit speaks of the finding as it is on the head.
func (m *model) covers(c *commit, finding statement) truth {
	raised := finding.about()
	switch {
	case c == m.head:
		return max(maybe, is(c.contains(raised) || c.at.After(finding.at)))
	case finding.meaning == hold:
		return maybe
	case m.head.contains(c):
		return max(is(c.contains(raised) && c.contains(finding.head)), perhaps(c == raised || !raised.contains(c)))
	case finding.post.thread != nil:
		return perhaps(c.tree[finding.post.thread.part] == m.head.tree[finding.post.thread.part])
	}
	return perhaps(c.tree == m.head.tree)
}

// upheld says whether an account has neither retracted nor doubted what it approved at a time.
func (m *model) upheld(by account, at time.Time) truth {
	upheld := max(maybe, is(at.After(m.retargetedAt)))
	for _, s := range m.prose {
		switch {
		case s.by != by || s.at.Before(at):
		case s.meaning == doubt && s.at.After(at) && !s.post.dismissed && s.post.thread == nil:
			return no
		case s.meaning == doubt || s.meaning == hold || s.meaning == unclear || s.meaning == withdrawal,
			s.post.dismissed || s.post.state == changesRequested || s.tampered || s.command.verb != "",
			s.meaning == blocker && (s.post.review == nil || s.edited):
			upheld = maybe
		}
	}
	return upheld
}

func (m *model) disputed(finding statement) bool {
	inThread := slices.ContainsFunc(m.prose, func(s statement) bool {
		return s.meaning == answer && s.post.thread == finding.post.thread && s.at.After(finding.at)
	})
	return inThread || slices.ContainsFunc(m.commands, func(s statement) bool {
		return s.command.verb == "answer" && s.command.post == finding.post
	})
}

// lifted says whether the go-ahead of whoever said not to merge has followed.
func (m *model) lifted(word statement) truth {
	lifted := no
	for _, s := range m.prose {
		if s.by == word.by && s.meaning == goAhead && s.at.After(word.at) {
			sure := !s.post.dismissed && word.post.thread == nil
			lifted = max(lifted, maybe, min(is(sure), m.upheld(s.by, s.at)))
		}
	}
	return lifted
}

// withdrawn says whether the last word of a finding's author in its thread takes it back.
func (m *model) withdrawn(finding statement) truth {
	withdrawn := no
	for _, s := range m.prose {
		if s.by != finding.by || s.meaning != withdrawal || s.post.thread != finding.post.thread || !s.at.After(finding.at) {
			continue
		}
		last := max(maybe, is(!s.tampered && !s.edited))
		for _, later := range m.prose {
			if later.by == s.by && later.post.thread == s.post.thread && later.at.After(s.at) {
				last = min(last, perhaps(later.meaning == smallTalk || later.meaning == withdrawal || later.edited))
			}
		}
		withdrawn = max(withdrawn, last)
	}
	return withdrawn
}

// resolved says whether the resolution of a finding's thread closes it.
func (m *model) resolved(finding statement) truth {
	t := finding.post.thread
	if t == nil || t.resolver == "" || (!m.writes(t.resolver) && t.resolver != finding.by) {
		return no
	}
	if finding.post == t.posts[0] && !finding.edited || finding.post.seenOpenAt.After(finding.at) {
		return max(maybe, is(finding.meaning != hold))
	}
	// Once the comments before it are deleted, a reply looks like the one that opened the thread.
	looksFirst := t.posts[slices.IndexFunc(t.posts, func(p *post) bool { return !p.deleted })] == finding.post && !finding.edited
	closed := perhaps(looksFirst || t.resolvedAt.After(finding.at) || finding.post.perhapsSeenOpenAt.After(finding.at))
	for _, s := range m.prose {
		if s.by == t.resolver && s.post.thread == t && s.at.After(finding.at) && s.meaning != smallTalk {
			closed = max(closed, maybe, is(s.meaning == answer && s.by != finding.by && !s.edited && !s.tampered && finding.meaning != hold))
		}
	}
	return closed
}

// changed says whether the head holds a later change to what a finding is about.
func (m *model) changed(finding statement) truth {
	t, then := finding.post.thread, finding.head
	if t == nil {
		changed := perhaps(finding.about().tree != m.head.tree || then.tree != m.head.tree || m.diffMoved())
		for part := range m.head.tree {
			// What our own fixer changed for another finding need not count.
			byFixer := slices.ContainsFunc(m.commits, func(c *commit) bool { return c.byFixer && c.tree[part] == m.head.tree[part] })
			changed = max(changed, is(m.newSince(part, finding.at) && !byFixer))
		}
		return changed
	}
	differs := func(c *commit) bool { return c.tree[t.part] != m.head.tree[t.part] }
	changed := max(perhaps(differs(then) || (!finding.edited && differs(finding.about()))), is(m.newSince(t.part, finding.at)))
	if opened := t.posts[0].commit; opened.tree[t.part] != then.tree[t.part] {
		// The thread had lost its lines already, so the finding may be about its file.
		changed = max(changed, perhaps([otherPart]int(then.tree[:]) != [otherPart]int(m.head.tree[:])))
	}
	return min(changed, m.notReopened(t))
}

// notReopened says whether nobody is known to have unresolved a thread since its lines last changed.
func (m *model) notReopened(t *thread) truth {
	if t.reopenedOn == nil {
		return yes
	}
	return perhaps(!t.seenResolved || t.resolver != "" || t.reopenedOn.tree != m.head.tree)
}

// newSince reports whether a part of the head is as no commit had it at a time.
func (m *model) newSince(part int, at time.Time) bool {
	return !slices.ContainsFunc(m.commits, func(c *commit) bool { return !c.at.After(at) && c.tree[part] == m.head.tree[part] })
}

// diffMoved reports whether commits of one base may have become part of the pull request's own diff against another.
func (m *model) diffMoved() bool {
	return !m.retargetedAt.IsZero() && slices.ContainsFunc(m.commits, func(c *commit) bool { return c.mergesBase })
}

// fixed says whether a fix by the product's own fixer still stands.
func (m *model) fixed(finding statement) truth {
	stands := perhaps(slices.ContainsFunc(finding.post.fixes, func(f fix) bool {
		return f.at.After(finding.at) && m.head.tree[f.part] != f.before
	}))
	if t := finding.post.thread; t != nil {
		return min(stands, m.notReopened(t))
	}
	return stands
}

// dismissal says whether a writer's dismiss covers a finding, itself or as a repeat.
func (m *model) dismissal(finding statement) truth {
	covered := no
	for _, s := range m.commands {
		c := s.command
		if c.verb != "dismiss" || !m.writes(s.by) {
			continue
		}
		itself := c.post == finding.post && s.at.After(finding.at)
		repeat := finding.meaning != blocker || c.topic%len(faults) == finding.topic%len(faults)
		covered = max(covered, perhaps(itself || repeat), is(itself && c.topic == finding.topic && !s.tampered && !finding.edited))
	}
	return covered
}
