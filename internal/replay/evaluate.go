package replay

import (
	"context"
	"slices"
	"strings"

	"reviewloop/internal/change"
	"reviewloop/internal/config"
	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/verdict"
)

// Settings is what a replay tries: the inputs, over the default branch's settings file or over Local.
type Settings struct {
	Inputs config.Values
	Local  *config.Local
	// Workflow is the file of the workflow that would run the loop. If it did run, its checks are not CI.
	Workflow string
}

// evaluator holds what all evaluations of one run share.
type evaluator struct {
	*History
	settings *config.Resolver
	workflow string
	// classify remembers its results, since reading a text takes longer than all the rest.
	classify func(*review.Preset, review.Surface, string) *review.Reading
}

func (s Settings) evaluator(h *History, source config.Source) *evaluator {
	resolver := config.NewResolver(s.Inputs, source)
	if s.Local != nil {
		resolver.Pin(*s.Local)
	}
	return &evaluator{h, resolver, s.Workflow, evidence.NewFacts().Classify}
}

// evaluation is the judging of one pull request.
type evaluation struct {
	*Pull
	history *History
	// atEnd is the pull request as it stood when it was merged or closed.
	atEnd *pr.PullRequest
	facts *evidence.Facts

	// lacking are the facts that the history does not hold, and partial those that it holds in part.
	lacking, partial []evidence.Need
	// ruleUncertain is set if a rule asked whether a merge was clean, and it could not be shown to be.
	ruleUncertain bool

	policy  *policy.Policy
	record  *evidence.Record
	verdict *verdict.Verdict
	// deferred are the nits that the settings would have put into a follow-up issue, and changed the findings whose place was changed later.
	deferred []string
	changed  map[*evidence.Event]change.Comparison
}

// evaluate judges one pull request. Its error is the resolver's.
func (e *evaluator) evaluate(ctx context.Context, p *Pull) (*evaluation, error) {
	ev := &evaluation{Pull: p, history: e.History, atEnd: p.rewind(), facts: evidence.NewFacts()}
	ev.atEnd.Settings, ev.atEnd.CodeOwners, ev.atEnd.Viewer, ev.facts.Classify = e.Settings, e.CodeOwners, ev.loopAccount(), e.classify
	for _, post := range posts(p.Seen) {
		if p.editedSince(post) && p.Revisions[post.Node] == nil {
			ev.lacking = append(ev.lacking, evidence.Need{Topic: evidence.NeedRevisions, Version: evidence.Version{Node: post.Node}})
		}
	}
	if p.lacksStatuses() {
		ev.lacking = append(ev.lacking, evidence.Need{Topic: evidence.NeedFirstStatus, Commit: ev.atEnd.Head})
	}
	chosen, err := e.settings.For(ctx, ev.atEnd, ev)
	if err != nil {
		return ev, err
	}
	ev.policy = new(*chosen.Policy)
	ev.policy.Workflow = e.workflow
	ev.runWithFacts(ev.judge)
	return ev, nil
}

// loopAccount returns the account that would have posted for the loop: the one that did, else the workflow's own.
// It is never just whoever runs the replay, whose words and resolved threads count as anyone's.
func (ev *evaluation) loopAccount() pr.Account {
	for _, c := range ev.atEnd.Comments {
		if strings.HasPrefix(c.Body, evidence.MarkerPrefix+string(evidence.StatePost)) && (c.Author.App || ev.history.canWrite(c.Author)) {
			return c.Author
		}
	}
	return pr.Actions
}

// actor returns the account that would have asked for reviews. It matters only to a reviewer that answers from that account.
func (ev *evaluation) actor(settings *policy.Policy) pr.Account {
	i := slices.IndexFunc(settings.Reviewers, func(r policy.Reviewer) bool { return r.AnswersAsActor() })
	if i < 0 {
		return pr.Actions
	}
	for _, c := range slices.Backward(ev.atEnd.Comments) {
		if settings.Reviewers[i].TriggeredBy(c.Body) && ev.history.canWrite(c.Author) {
			return c.Author
		}
	}
	return ev.history.Reader
}

// runWithFacts gives a pure step the facts that it asks for, and runs it again until it asks for none.
func (ev *evaluation) runWithFacts(step func() []evidence.Need) {
	for needs := step(); len(needs) > 0; needs = step() {
		for _, need := range needs {
			if !ev.supply(need) && !slices.Contains(ev.lacking, need) {
				ev.lacking = append(ev.lacking, need)
			}
		}
	}
}

// supply takes a fact from the history, and reports whether that holds it. If not, it stores the value that approves nothing.
func (ev *evaluation) supply(need evidence.Need) (held bool) {
	switch f := ev.facts; need.Topic {
	case evidence.NeedWriter:
		f.Writers[need.Account], held = ev.history.canWrite(need.Account), true
	case evidence.NeedTeam:
		f.Teams[need.Name], held = ev.history.Teams[need.Name]
	case evidence.NeedRevisions:
		f.Revisions[need.Version], held = ev.Revisions[need.Version.Node]
	case evidence.NeedDiff:
		diff := ev.diff(need.Range)
		if f.Diffs[need.Range], held = nil, diff != nil; held {
			f.Diffs[need.Range] = &diff.Diff
		}
		if held && diff.Partial && !slices.Contains(ev.partial, need) {
			ev.partial = append(ev.partial, need)
		}
	case evidence.NeedEntries:
		i := slices.IndexFunc(ev.Trees, func(tree Tree) bool { return tree.Commit == need.Commit && tree.Paths == need.Name })
		if f.Entries[need], held = nil, i >= 0; held {
			f.Entries[need] = ev.Trees[i].Entries
		}
	case evidence.NeedFirstStatus:
		if f.FirstStatus[need.Commit], held = ev.atEnd.Now, ev.Statuses != nil; len(ev.Statuses) > 0 {
			f.FirstStatus[need.Commit] = pr.Sooner(ev.Statuses[0].StartedAt, ev.atEnd.Now)
		}
	case evidence.NeedChecks:
		// Without them no check is waited for, and a post's commit is less sure, which approves nothing.
		f.Checks[need.Commit], held = evidence.Checks{}, true
	}
	return held
}

func (ev *evaluation) sources() evidence.Sources { return evidence.Sources{Facts: ev.facts} }

// Rounds counts the earlier heads that got findings, for the rules.
func (ev *evaluation) Rounds(_ context.Context, settings *config.Config) (rounds int, err error) {
	ev.runWithFacts(func() []evidence.Need {
		record := ev.read(settings.Policy)
		rounds = verdict.Rounds(record)
		return record.Lookups.Missing
	})
	return rounds, nil
}

// CleanMerge reports whether a commit only merges the base, for the rules.
func (ev *evaluation) CleanMerge(_ context.Context, commit pr.Commit) (clean bool, err error) {
	ev.runWithFacts(func() []evidence.Need {
		q := evidence.NewInquiry(ev.atEnd, ev.sources())
		clean = q.InBase(commit.Parents[1]) && q.SameChange(commit.Parents[0], commit.SHA)
		return q.Missing
	})
	ev.ruleUncertain = ev.ruleUncertain || !clean
	return clean, nil
}

// decisiveNeeds returns the missing or partial facts that could change the result.
func (ev *evaluation) decisiveNeeds() []evidence.Need {
	var doubts []evidence.Need
	for _, need := range slices.Concat(ev.lacking, ev.partial) {
		switch need.Topic {
		case evidence.NeedDiff, evidence.NeedEntries:
			if !ev.dependsOnDiffs() {
				continue
			}
		case evidence.NeedFirstStatus:
			if !ev.lacksStatuses() && !ev.hasUncounted(func(e *evidence.Event) bool { return e.Commits.MayBe(ev.atEnd.Head) }) {
				continue
			}
		}
		doubts = append(doubts, need)
	}
	return doubts
}

// isSurelyBlocked reports whether something blocks that no further diff could close.
func (ev *evaluation) isSurelyBlocked() bool {
	return ev.verdict != nil && !ev.ruleUncertain && (len(ev.verdict.ChangeRequests) > 0 ||
		ev.verdict.Any(func(f *verdict.Finding) bool {
			return f.Blocks() && (f.IsHold() || ev.changed[f.Raised] == change.Same)
		}))
}

// dependsOnDiffs reports whether whole diffs could close a finding or let an approval count.
func (ev *evaluation) dependsOnDiffs() bool {
	if ev.ruleUncertain || ev.verdict == nil {
		return ev.ruleUncertain
	}
	carries := ev.policy.Carry == policy.CarryBaseUpdates || ev.policy.Carry == policy.CarrySameDiff
	return ev.verdict.Breach != nil ||
		ev.verdict.Any(func(f *verdict.Finding) bool {
			return f.Open() && !f.IsHold() && ev.changed[f.Raised] == change.Unknown
		}) ||
		ev.hasUncounted(func(e *evidence.Event) bool { return carries || e.Commits.Oldest == "" })
}

// hasUncounted reports whether the review lacks an approval, while one that passes a test fell only for its commit or its time.
func (ev *evaluation) hasUncounted(test func(*evidence.Event) bool) bool {
	if ev.verdict == nil || (ev.verdict.Quorum && len(ev.verdict.Lacking) == 0) {
		return false
	}
	for e, why := range ev.verdict.Uncounted {
		if (why == verdict.OtherCommit || why == verdict.OutsideWindow) && test(e) {
			return true
		}
	}
	return false
}
