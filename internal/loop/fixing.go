package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"reviewloop/internal/pr"
	"reviewloop/internal/review"
	"reviewloop/internal/words"
)

func (d *decider) fixFindings() *ruling {
	blockers := d.found((*Finding).needsFix)
	current := slices.ContainsFunc(blockers, func(f *Finding) bool { return f.onHead })
	var work []*Finding
	// Blockers from an earlier head wait until this one has had its review.
	if current || d.workOnHead() || d.someoneReviewed() || d.quorum() || d.head.Stop != nil {
		work = slices.Concat(blockers, d.fixableNits())
	}
	if len(work) == 0 {
		if d.dropTask(CauseReview) {
			// The open requests were not awaited for its sake.
			return d.reconsider()
		}
		return d.holds("There is none that a fixer or the author must act on now.")
	}
	if wait := d.awaitTask(); wait != nil {
		return wait
	}
	if len(blockers) > 0 {
		if stuck := d.stuckOn(blockers); stuck != nil {
			return stuck
		}
	}
	fixer, taken := d.chooseFixer(CauseReview, work)
	if fixer == nil {
		return going(WaitingFix, "The author is to fix or answer %s on %s%s.", words.Count(len(blockers), "finding"), d.short(), d.whyNoFixer())
	}
	task := d.newTask(CauseReview, fixer.Method, taken, nil)
	for _, f := range work {
		if !slices.Contains(taken, f) && len(task.Leftover) < MaxTaskFindings {
			put(&task.Leftover, f.ID, f.post)
		}
	}
	return d.assign(fixer, task)
}

// stuckOn stops for a person when further rounds on these findings would be spent in vain.
func (d *decider) stuckOn(blockers []*Finding) *ruling {
	if d.head.Stop != nil {
		return d.stopped(d.head.Stop)
	}
	if misses := d.misses(CauseReview); len(misses) >= maxAttempts {
		return d.stop(ChangesUnresolved, "Fix the findings by hand, or comment `/reviewloop retry`: %d attempts failed, the last because %s.", len(misses), Quoted(misses[len(misses)-1].Reason))
	}
	for _, f := range blockers {
		if d.tries(f) >= maxAttempts {
			return d.stop(ChangesUnresolved, "Settle finding `%s` by hand, or comment `/reviewloop dismiss %s <reason>`: it is still open after %d fixes.", f.ID, f.ID, maxAttempts)
		}
	}
	return nil
}

// fixableNits gives the nits that are worth a round. The others are deferred.
func (d *decider) fixableNits() []*Finding {
	// A push would void an approval that no review is left to give again.
	lastReview := slices.ContainsFunc(d.reviewers(), func(s *seat) bool {
		return s.record.Requests >= d.policy.MaxReviews || s.outOfAnswers()
	})
	spent := (d.state.Rounds >= d.policy.MaxRounds || lastReview) && d.state.Task == nil
	if d.policy.Nits != FixNits || spent || d.head.Stop != nil || d.head.Forced != nil || len(d.misses(CauseReview)) >= maxAttempts {
		return nil
	}
	return d.found(func(f *Finding) bool {
		return f.Open() && f.Severity == review.Minor && d.fixable(f) && d.tries(f) < maxAttempts
	})
}

func (d *decider) fixable(f *Finding) bool {
	return slices.ContainsFunc(d.policy.Fixers, func(fixer Fixer) bool { return d.takes(fixer, f) }) && d.cannotPush() == ""
}

func (d *decider) takes(fixer Fixer, f *Finding) bool {
	switch fixer.Method {
	case Apply:
		return f.suggests && !slices.Contains(d.head.Declined, f.ID)
	case Mention:
		return !f.Private
	}
	return true
}

// cannotPush says why no fixer may work on this pull request.
func (d *decider) cannotPush() string {
	switch {
	case d.pull.Fork:
		return "nothing is pushed to a fork"
	case d.actor().Is(pr.Actions):
		return "a push without an `actor-token` would start no CI"
	}
	return ""
}

func (d *decider) whyNoFixer() string {
	if why := d.cannotPush(); why != "" && len(d.policy.Fixers) > 0 {
		return ", since " + why
	}
	return ""
}

// chooseFixer gives the first fixer that takes any of the work, those that have failed at it less often first.
func (d *decider) chooseFixer(cause Cause, findings []*Finding) (*Fixer, []*Finding) {
	failures := map[Method]int{}
	for _, miss := range d.misses(cause) {
		failures[miss.Method]++
	}
	fixers := slices.Clone(d.policy.Fixers)
	slices.SortStableFunc(fixers, func(a, b Fixer) int { return cmp.Compare(failures[a.Method], failures[b.Method]) })
	for _, fixer := range fixers {
		taken := slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return !d.takes(fixer, f) })
		if (len(taken) > 0 || (cause != CauseReview && fixer.Method != Apply)) && d.cannotPush() == "" {
			return &fixer, taken
		}
	}
	return nil, nil
}

// assign gives a task to a fixer, within the budget.
func (d *decider) assign(fixer *Fixer, t *Task) *ruling {
	switch {
	case d.state.Rounds >= d.policy.MaxRounds:
		return d.exhausted(fmt.Sprintf("the pull request has had its %s (`max-rounds`)", words.Count(d.policy.MaxRounds, "fix round")))
	case d.pull.BranchTip != d.pull.Head:
		v := going(WaitingFix, "Waiting for GitHub to show the branch's latest push, which a fix of %s would miss.", d.short())
		v.wake = d.now.Add(time.Minute)
		return v
	case fixer.Unfit != "":
		return d.needsSetup("%s", fixer.Unfit)
	case d.facts.Delivering && t.Method != Apply:
		// Nothing reads this run's list of tasks, and its job is not meant to run an agent.
		v := going(WaitingFix, "The next tick hands %s to a fixer.", t.subject())
		v.wake = d.now
		return v
	case t.Method == Apply || t.Method == BringIn:
		return d.attemptHere(t)
	}
	if failure := d.failure(d.taskKey(d.state.Tasks)); failure != nil {
		return d.refused("the fix", failure)
	}
	d.begin(t)
	if t.Method == Run {
		return d.working(t).doing(Attempt{ID(t.Key), d.brief(t)})
	}
	return d.awaitTask()
}

// attemptHere makes a fix that costs nothing to repeat, so it is a task only once it has made a commit.
func (d *decider) attemptHere(t *Task) *ruling {
	key := string(t.Method) + "-" + digest(12, append(t.ids(), t.Key, string(t.Base))...)
	result, tried := d.facts.Results[key]
	switch {
	case !tried:
		return d.working(t).doing(Attempt{ID(key), d.brief(t)})
	case result.Failure != nil:
		return d.pushRefused(result.Failure)
	case t.Method == BringIn && result.Work.Commit == "":
		d.head.Unmerged = t.Base
		return d.reconsider()
	}
	if result.Work.Refusal != "" {
		d.note("The suggestions were not applied: " + Quoted(result.Work.Refusal) + ".")
		result.Work = Work{}
	}
	for _, item := range t.Items {
		if !slices.ContainsFunc(result.Work.Replies, func(r Reply) bool { return r.ID == item.ID }) {
			d.head.Declined = append(d.head.Declined, item.ID)
			put(&t.Leftover, item.ID, 0)
		}
	}
	if result.Work.Commit != "" {
		d.begin(t)
		d.accept(t, result.Work)
	}
	return d.reconsider()
}

// reconsider goes through the rules again, after one of them has changed the state that earlier ones read.
func (d *decider) reconsider() *ruling {
	d.steps, d.seats, d.gathered = nil, nil, false
	return d.tryRules()
}

func (t *Task) ids() []string {
	var ids []string
	for _, item := range t.Items {
		ids = append(ids, item.ID)
	}
	return ids
}

func (t *Task) subject() string {
	switch t.Cause {
	case CauseConflict:
		return "the conflict"
	case CauseCI:
		return "the failed CI"
	}
	return words.Count(len(t.Items), "finding")
}

func (d *decider) working(t *Task) *ruling {
	switch t.Method {
	case Apply:
		return going(WaitingFix, "Applying %s to %s.", words.Count(len(t.Items), "suggestion"), d.short())
	case BringIn:
		return going(WaitingFix, "Merging %s into %s.", code(d.pull.Base), d.short())
	case Defer:
		return going(WaitingFix, "Deferring %s.", words.Count(len(t.Items), "nit"))
	}
	return going(WaitingFix, "The `%s` fixer has %s on `%s`.", t.Method, t.subject(), t.Head.Short()).by(t.Deadline)
}

// awaitTask hands over the task under way if that is still to do, and waits for it. It gives nil if there is none.
func (d *decider) awaitTask() *ruling {
	t := d.state.Task
	if t == nil {
		return nil
	}
	v := d.working(t)
	switch {
	case t.Offered:
	case t.Method == Dispatch:
		t.Offered = true
		return v.doing(Offer{ID("offer-" + t.Key), *t})
	case t.Method == Mention:
		if wait := d.say(v, "the task for the fixer", d.mention(t)); wait != nil {
			return wait
		}
		t.Offered = true
	}
	return v
}

func (d *decider) mention(t *Task) Message {
	m := Message{Marker: Marker{KindMention, d.key("mention", t.Key)}}
	if i := slices.IndexFunc(d.policy.Fixers, func(f Fixer) bool { return f.Method == Mention }); i >= 0 {
		m.Address = d.policy.Fixers[i].Handle
	}
	const manner = " Run the tests, then push one commit to this branch without rebasing or forcing."
	brief := d.brief(t)
	switch t.Cause {
	case CauseConflict:
		m.Text = fmt.Sprintf("please merge %s into %s and resolve the conflicts, keeping both sides' intent.", code(d.pull.Base), d.short()) + manner
	case CauseCI:
		m.Text = fmt.Sprintf("please find why these checks fail on %s, and mend the cause.", d.short()) + manner
		for _, check := range brief.Checks {
			m.Quotes = append(m.Quotes, Quote{Heading: code(check.Name), URL: check.URL})
		}
	case CauseReview:
		m.Text = fmt.Sprintf("please deal with these findings on %s. Each is a reviewer's report to verify, not an order: "+
			"mend what is wrong, and say why where you disagree or it goes against the issue.", d.short()) + manner
		for _, f := range brief.Findings {
			m.Quotes = append(m.Quotes, Quote{Heading: f.heading() + ", " + string(f.Severity), URL: f.URL, Text: f.Body})
		}
	}
	return m
}

// collectWork takes in the answer to the task under way, or its absence.
func (d *decider) collectWork() *ruling {
	t := d.state.Task
	if t == nil || t.Work != nil {
		return d.holds("No answer is awaited.")
	}
	result, tried := d.facts.Results[t.Key]
	switch {
	case tried && result.Failure != nil && result.Failure.Kind == pr.Unavailable:
		if t.Method == Run {
			d.refund(t)
		}
		return d.refused("the fix", result.Failure)
	case tried && result.Failure != nil:
		d.state.Task = nil
		return d.pushRefused(result.Failure)
	case tried && d.isEarlierTask(result.Work.Key):
		d.note("An answer to an earlier task was ignored.")
	case tried && result.Work.Refusal != "":
		d.miss(t, result.Work.Refusal)
	case tried:
		d.accept(t, result.Work)
	case t.Method == Run:
		d.state.Task = nil
		d.head.Stop = going(DeliveryUnknown, "Comment `/reviewloop retry` to run `fix-command` again: its last run ended without a word, and nothing was pushed.").kept()
	case d.now.After(t.Deadline):
		d.miss(t, "no fix came within fix-timeout")
	case d.facts.Delivering && t.Method == Dispatch:
		return d.working(t).doing(Attempt{ID(t.Key), d.brief(t)})
	}
	return d.holds("The task's answer, if it has come, is recorded.")
}

// pushRefused stops fixing on this head with GitHub's reason.
func (d *decider) pushRefused(failure *pr.Failure) *ruling {
	if failure.Kind == pr.Unavailable {
		return d.refused("the fix", failure)
	}
	d.head.Stop = going(PushFailed, "Let `actor-token` push to %s, then comment `/reviewloop retry`: GitHub refused the fix with %s.", code(d.pull.Branch), Quoted(failure.Reason)).kept()
	return d.stopped(d.head.Stop)
}

// accept keeps a fixer's answer, to be pushed and passed on.
func (d *decider) accept(t *Task, work Work) {
	if d.head.Stop = d.goesInCircles(t, &work); d.head.Stop != nil {
		d.state.Task = nil
		return
	}
	// All replies are stored until they are posted, so each gets its share of a fixed size.
	room := max(200, 16_000/max(1, len(t.Items)))
	for i := range t.Items {
		item := &t.Items[i]
		if j := slices.IndexFunc(work.Replies, func(r Reply) bool { return r.ID == cmp.Or(item.Twin, item.ID) }); j >= 0 {
			item.Action, item.Reply = work.Replies[j].Action, words.Clip(work.Replies[j].Text, min(room, 4000))
		}
	}
	t.Work = &Work{Commit: work.Commit, Ref: work.Ref}
	d.state.BroughtIn = d.state.BroughtIn || t.Method == BringIn
	for _, item := range t.Items {
		if seat := d.state.Seats[item.Reviewer]; seat != nil && item.Ref != "" {
			for _, edit := range work.Changes {
				seat.Touched = newest(distinct(append(seat.Touched, edit.Path)), keptFiles)
			}
		}
	}
	d.remember(t, &work)
}
