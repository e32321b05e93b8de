package loop

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"reviewloop/internal/evidence"
	"reviewloop/internal/policy"
	"reviewloop/internal/pr"
	"reviewloop/internal/reason"
	"reviewloop/internal/review"
	"reviewloop/internal/state"
	"reviewloop/internal/verdict"
	"reviewloop/internal/words"
)

// This file chooses the work for a fixer, and hands it over.

const (
	// maxAttempts bounds the tries at one failed check, one conflict or one finding.
	maxAttempts = 3
	// MaxTaskFindings is the most findings in one task. The rest wait for the next round.
	MaxTaskFindings = 100
)

// workComesFirst reports whether something must be fixed before this head is worth a review.
func (p planner) workComesFirst() bool {
	again := slices.ContainsFunc(p.reviewers(), func(r reviewer) bool { return r.onHead.Again })
	current := p.verdict.Any(func(f *verdict.Finding) bool {
		_, left := p.head.Leftover[f.ID]
		return f.NeedsFix() && (f.OnHead || (left && p.fixable(f))) && (!again || p.fixable(f))
	})
	if current || (p.someoneReviewed() && len(p.fixableNits()) > 0) {
		return true
	}
	// A change request with no words to act on is for the author to take up.
	return !again && slices.ContainsFunc(p.verdict.ChangeRequests, func(request *evidence.Event) bool {
		askedSince := slices.ContainsFunc(p.reviewers(), func(r reviewer) bool { return r.onHead.Request != nil && r.onHead.Request.At.After(request.At.At) })
		return !askedSince && p.isAuthorsTurn(request)
	})
}

func (p planner) someoneReviewed() bool {
	return len(p.policy.Reviewers) == 0 || slices.ContainsFunc(p.reviewers(), func(r reviewer) bool {
		return r.stance == verdict.Approving || r.stance == verdict.HasFindings || (r.stance == verdict.Vague && r.Basis.Kind == evidence.Nitpick)
	})
}

// work returns the findings that a round is due for. Blockers from an earlier head wait until this one has had its review.
func (p planner) work() []*verdict.Finding {
	blockers := p.verdict.Where((*verdict.Finding).NeedsFix)
	current := slices.ContainsFunc(blockers, func(f *verdict.Finding) bool { return f.OnHead })
	if current || p.workComesFirst() || p.someoneReviewed() || p.verdict.Quorum || p.verdict.Orders.Merge != nil || p.head.Stop != nil {
		return slices.Concat(blockers, p.fixableNits())
	}
	return nil
}

func (p planner) fixFindings() *Step {
	work := p.work()
	if len(work) == 0 {
		return nil
	} else if step := p.awaitTask(); step != nil {
		return step
	}
	blockers := where(work, (*verdict.Finding).NeedsFix)
	if stuck := p.stuckOn(blockers); stuck != nil {
		return stuck
	}
	fixer, taken := p.chooseFixer(state.CauseReview, work)
	if fixer == nil {
		why := p.whyNoFixer()
		if why.Code == "" && len(p.policy.Fixers) > 0 && !slices.ContainsFunc(blockers, func(f *verdict.Finding) bool { return !p.wasFixed(f) }) {
			why = reason.FixUndone
		}
		step := p.wait(WaitingFix, reason.AuthorFixes.Counting(len(blockers)).Because(why).Linking(blockers[0].URL), turnOf(Author))
		step.todo = p.newTask(state.CauseReview, "", slices.Concat(blockers, p.verdict.OpenNits()), nil)
		return step
	}
	task := p.newTask(state.CauseReview, fixer.Method, taken, nil)
	for _, f := range p.verdict.Where((*verdict.Finding).Open) {
		inTask := slices.ContainsFunc(task.Items, func(i state.Item) bool { return i.ID == f.ID })
		if !inTask && len(task.Leftover) < keptFindings && !f.IsHold() {
			put(&task.Leftover, f.ID, f.Raised.Source.ID)
		}
	}
	return p.assign(fixer, task)
}

// stuckOn stops for a person when further rounds on these blockers would be spent in vain.
func (p planner) stuckOn(blockers []*verdict.Finding) *Step {
	switch misses := p.misses(state.CauseReview); {
	case len(blockers) == 0:
		return nil
	case p.head.Stop != nil:
		return p.stopped(p.head.Stop)
	case len(misses) >= maxAttempts:
		return p.stopFor(findingIDs(blockers), ChangesUnresolved, reason.FixAttemptsSpent.Counting(len(misses)).Quoting(misses[len(misses)-1].Reason))
	}
	for _, f := range blockers {
		if p.tries(f) >= maxAttempts {
			return p.stopFor([]string{f.Lineage()}, ChangesUnresolved, reason.FindingReturns.About(f.ID).Counting(maxAttempts).Linking(f.URL))
		}
	}
	return nil
}

func (s *Situation) tries(f *verdict.Finding) int {
	if len(s.state.Histories) == 0 {
		return 0
	}
	lineage := f.Lineage()
	if i := slices.IndexFunc(s.state.Histories, func(h state.FindingHistory) bool { return h.Fingerprint == lineage }); i >= 0 {
		return s.state.Histories[i].Tries
	}
	return 0
}

func (s *Situation) misses(cause state.Cause) []state.Miss {
	return where(s.head.Misses, func(m state.Miss) bool { return m.Cause == cause })
}

// fixableNits returns the nits that are worth a round. The others are deferred.
func (p planner) fixableNits() []*verdict.Finding {
	// A push would void an approval that no review is left to give again.
	lastReview := slices.ContainsFunc(p.reviewers(), func(r reviewer) bool { return r.kept.Requests >= p.policy.MaxReviews || p.outOfAnswers(r) })
	spent := (p.state.Rounds >= p.policy.MaxRounds || lastReview) && p.state.Task == nil
	if p.policy.Nits != policy.FixNits || spent || p.head.Stop != nil || p.verdict.Orders.Merge != nil || len(p.misses(state.CauseReview)) >= maxAttempts {
		return nil
	}
	return p.verdict.Where(func(f *verdict.Finding) bool {
		return f.IsOpenNit() && f.Answer == nil && p.fixable(f) && p.tries(f) < maxAttempts
	})
}

func (p planner) fixable(f *verdict.Finding) bool {
	return p.cannotPush().Code == "" && slices.ContainsFunc(p.policy.Fixers, func(fixer policy.Fixer) bool { return p.takes(fixer, f) })
}

// wasFixed reports whether we have fixed this very finding before. A fix is never made twice, also when it was undone.
func (s *Situation) wasFixed(f *verdict.Finding) bool {
	return f.WasFixed || slices.Contains(s.state.Fixed, f.ID)
}

func (p planner) takes(fixer policy.Fixer, f *verdict.Finding) bool {
	switch can := fixer.Method.Can(); {
	case !f.Suits(fixer.Method), p.wasFixed(f):
		return false
	case can.OnlySuggestions:
		return !slices.Contains(p.head.Declined, f.ID)
	default:
		return can.OnGitHub || !p.head.Unsignable
	}
}

// cannotPush returns why no fixer may work on this pull request, or the zero Reason.
func (s *Situation) cannotPush() reason.Reason {
	switch {
	case s.pull.Fork:
		return reason.IsFork
	case s.record.Actor.Is(pr.Actions):
		return reason.NoActorToken
	}
	return reason.Reason{}
}

func (p planner) whyNoFixer() reason.Reason {
	switch why := p.cannotPush(); {
	case len(p.policy.Fixers) == 0:
		return reason.Reason{}
	case why.Code == "" && p.head.Unsignable:
		return reason.NeedsSignature
	default:
		return why
	}
}

// chooseFixer returns the first fixer that takes any of the work, those that have failed at it less often first.
func (p planner) chooseFixer(cause state.Cause, findings []*verdict.Finding) (*policy.Fixer, []*verdict.Finding) {
	if p.cannotPush().Code != "" {
		return nil, nil
	}
	failures := map[policy.Method]int{}
	for _, miss := range p.misses(cause) {
		failures[miss.Method]++
	}
	fixers := slices.Clone(p.policy.Fixers)
	slices.SortStableFunc(fixers, func(a, b policy.Fixer) int { return cmp.Compare(failures[a.Method], failures[b.Method]) })
	unsignable := p.head.Unsignable || (cause == state.CauseConflict && p.pull.BaseRules.Signatures)
	for _, fixer := range fixers {
		can := fixer.Method.Can()
		taken := where(findings, func(f *verdict.Finding) bool { return p.takes(fixer, f) })
		if len(taken) > 0 || (cause != state.CauseReview && can.Judges && (can.OnGitHub || !unsignable)) {
			return &fixer, taken
		}
	}
	return nil, nil
}

// newTask describes a fix. Its key holds its number, so that a late answer to an earlier task can be told from a made-up one.
func (s *Situation) newTask(cause state.Cause, method policy.Method, findings []*verdict.Finding, checks []string) *state.Task {
	t := &state.Task{
		Key: s.taskKey(s.state.Tasks + 1), Cause: cause, Method: method,
		Head: s.pull.Head, Base: s.pull.BaseTip, Deadline: s.now.Add(s.policy.FixTimeout), Checks: checks,
	}
	findings = findings[:min(len(findings), MaxTaskFindings)]
	for i, f := range findings {
		item := state.Item{ID: f.ID, By: f.By, Reviewer: f.Reviewer, Ref: f.Ref, URL: f.URL, Private: f.Private}
		if method != "" {
			item.Fingerprint, item.Revision = f.Lineage(), f.RevisionKey()
		}
		if !f.Private && method != "" {
			item.Title = words.Clip(f.Title(), 80)
		}
		if thread := f.Thread(); thread != nil {
			item.Thread, item.URL = thread.Comments[0].ID, ""
		}
		// An agent gets one entry for a thread, with all that was said in it, and one for two reviewers who agree.
		for j, other := range findings[:i] {
			alike := other.Severity == f.Severity && t.Items[j].Twin == "" && method.Can().Judges
			if alike && ((item.Thread != 0 && item.Thread == t.Items[j].Thread) || (other.By != f.By && f.IsBeside(other) && review.Same(other.Finding, f.Finding))) {
				item.Twin = other.ID
			}
		}
		t.Items = append(t.Items, item)
	}
	return t
}

// taskKey names the nth task. When the head was first seen tells it from the nth of a state that was lost.
func (s *Situation) taskKey(n int) string {
	return s.taskPrefix(n) + s.pull.Head.Short() + "-" + words.Digest(4, s.head.SeenAt.UTC().Format(time.RFC3339))
}

func (s *Situation) taskPrefix(n int) string {
	return "pr" + strconv.Itoa(s.pull.Number) + "-task" + strconv.Itoa(n) + "-"
}

// Brief is a task with all that a fixer must be told.
type Brief struct {
	Task     state.Task
	Findings []*verdict.Finding
	Checks   []pr.Check
	// LastFailure is why the attempt before this one failed.
	LastFailure string
}

func (s *Situation) brief(t *state.Task) Brief {
	b := Brief{Task: *t, Checks: where(s.verdict.CI.In(pr.Failed), func(c pr.Check) bool { return slices.Contains(t.Checks, c.Name) })}
	for _, f := range s.verdict.Findings {
		if i := slices.IndexFunc(t.Items, func(i state.Item) bool { return f.IsCalled(i.ID) && i.Twin == "" }); i >= 0 {
			b.Findings = append(b.Findings, s.withTwins(f, where(t.Items, func(twin state.Item) bool { return twin.Twin == t.Items[i].ID })))
		}
	}
	if misses := s.misses(t.Cause); len(misses) > 0 {
		b.LastFailure = misses[len(misses)-1].Reason
	}
	return b
}

// withTwins returns a finding with the words of its twins, since the fixer's one answer is for them all.
func (s *Situation) withTwins(f *verdict.Finding, twins []state.Item) *verdict.Finding {
	entry := *f
	entry.History = slices.Clone(f.History)
	for _, item := range twins {
		twin := s.findingCalled(item.ID)
		if twin == nil {
			continue
		}
		said := verdict.Remark{By: twin.By.String(), Text: twin.Body}
		if twin.Line != f.Line {
			said.By += ", on line " + strconv.Itoa(twin.Line)
		}
		if !slices.Contains(entry.History, said) {
			entry.History = append(entry.History, said)
		}
		entry.History[slices.Index(entry.History, said)].IsFinding = true
		if twin.Thread() == nil || twin.Thread() != f.Thread() {
			entry.History = append(entry.History, twin.History...)
		}
	}
	return &entry
}

// assign gives a task to a fixer, within the budget.
func (p planner) assign(fixer *policy.Fixer, t *state.Task) *Step {
	switch can := t.Method.Can(); {
	case p.state.Rounds >= p.policy.MaxRounds:
		return p.exhausted(reason.RoundsSpent.Counting(p.policy.MaxRounds))
	case p.pull.BranchTip != p.pull.Head:
		return p.polling(p.waitFromNowOn(WaitingFix, reason.WaitingForBranch, GitHub, p.policy.CITimeout, p.stop(PushFailed, reason.BranchNeverShown)))
	case fixer.Unfit != "":
		return p.needsSetup(reason.Verbatim.Saying(fixer.Unfit))
	case p.facts.Delivering && !can.OnlySuggestions:
		// Nothing reads this run's list of tasks, and its job is not meant to run an agent.
		return p.wait(WaitingFix, reason.FixerNextTick.Because(subjectOf(t)), timer(p.now))
	case !can.Judges:
		// It costs nothing to repeat, so it is a task only once it has made a commit.
		key := string(t.Method) + "-" + words.Digest(12, append(idsOf(t), t.Key, string(t.Base))...)
		return act(WaitingFix, working(t)).doing(Attempt{ID(key), p.brief(t)})
	}
	// The mention may be there already, if the state was lost or a late edit has put an older one back.
	t.Offered = t.Method.Can().OnGitHub && p.state.Tasks == 0 && slices.ContainsFunc(p.record.Of(evidence.Mention), func(e *evidence.Event) bool {
		return e.Commits.Are(p.pull.Head) && p.now.Before(e.At.At.Add(p.policy.FixTimeout))
	})
	step := cmp.Or(p.handOver(t), act(WaitingFix, working(t)).doing(SaveOnly{ID("adopt-" + t.Key)}))
	if step.effect != nil {
		step.task = t
	}
	return step
}

// handOver gives a task to its agent, or returns nil if that has been done.
func (p planner) handOver(t *state.Task) *Step {
	switch step, can := act(WaitingFix, working(t)), t.Method.Can(); {
	case t.Offered:
		return nil
	case can.InProcess:
		return step.doing(Attempt{ID(t.Key), p.brief(t)})
	case can.OnGitHub:
		return p.say(step, p.mention(t))
	default:
		return step.doing(Offer{ID("offer-" + t.Key), *t})
	}
}

// awaitTask waits for the task under way. It returns nil if there is none.
func (p planner) awaitTask() *Step {
	t := p.state.Task
	if t == nil {
		return nil
	}
	if !t.Offered && !t.Method.Can().InProcess {
		if step := p.handOver(t); step != nil {
			return step
		}
	}
	// Advance ends the task when its time is up.
	return p.wait(WaitingFix, working(t), deadline(Fixer, t.Deadline, p.wait(WaitingFix, working(t), timer(p.now.Add(time.Second)))))
}

func idsOf(t *state.Task) []string {
	var ids []string
	for _, item := range t.Items {
		ids = append(ids, item.ID)
	}
	return ids
}

func subjectOf(t *state.Task) reason.Reason {
	switch t.Cause {
	case state.CauseConflict:
		return reason.TheConflict
	case state.CauseCI:
		return reason.TheFailedCI
	}
	return reason.TheFindings.Counting(len(t.Items))
}

func working(t *state.Task) reason.Reason {
	switch can := t.Method.Can(); {
	case can.Judges:
		return reason.WithFixer.Saying(string(t.Method)).Because(subjectOf(t)).Of(t.Head)
	case can.OnlySuggestions:
		return reason.ApplyingSuggestions.Counting(len(t.Items))
	case can.Commits:
		return reason.MergingBase
	}
	return reason.Deferring.Counting(len(t.Items))
}

func (s *Situation) mentionMarker(t *state.Task) evidence.Marker {
	return evidence.Marker{Kind: evidence.MentionPost, Key: s.key("mention", t.Key)}
}

func (p planner) mention(t *state.Task) Message {
	texts := map[state.Cause]reason.Reason{state.CauseConflict: reason.MentionConflict, state.CauseCI: reason.MentionCI, state.CauseReview: reason.MentionFindings}
	m := Message{Marker: p.mentionMarker(t), Text: texts[t.Cause]}
	if i := slices.IndexFunc(p.policy.Fixers, func(f policy.Fixer) bool { return f.Method == t.Method }); i >= 0 {
		m.Address = p.policy.Fixers[i].Handle
	}
	brief := p.brief(t)
	for _, check := range brief.Checks {
		m.Quotes = append(m.Quotes, Quote{Heading: reason.Name.For(check.Name), URL: check.URL})
	}
	for _, f := range brief.Findings {
		m.Quotes = append(m.Quotes, Quote{Heading: headingOf(f).Saying(string(f.Severity)), URL: f.URL, Text: f.Body})
	}
	return m
}
